"""How long a step says that it takes."""

import re
from collections.abc import Iterator

from scenebase.flows.quantities import RANGE, value_of

_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_SECONDS = {"s": 1, "m": _MINUTE, "h": _HOUR, "d": _DAY, "w": 7 * _DAY}
_SECONDS |= {"秒": 1, "分": _MINUTE, "時": _HOUR}
_PHRASES = {
    "overnight": (8 * _HOUR, 12 * _HOUR),
    "half an hour": (_HOUR / 2, _HOUR / 2),
    "quarter of an hour": (_HOUR / 4, _HOUR / 4),
    "an hour and a half": (1.5 * _HOUR, 1.5 * _HOUR),
    "an hour": (_HOUR, _HOUR),
    "a minute or two": (_MINUTE, 2 * _MINUTE),
    "a minute": (_MINUTE, _MINUTE),
    "another minute": (_MINUTE, _MINUTE),
    "another hour": (_HOUR, _HOUR),
    "couple of minutes": (2 * _MINUTE, 2 * _MINUTE),
    "couple minutes": (2 * _MINUTE, 2 * _MINUTE),
    "few minutes": (2 * _MINUTE, 5 * _MINUTE),
    "several minutes": (3 * _MINUTE, 7 * _MINUTE),
    "couple of hours": (2 * _HOUR, 2 * _HOUR),
    "few hours": (2 * _HOUR, 4 * _HOUR),
    "several hours": (3 * _HOUR, 7 * _HOUR),
}
_TIME = re.compile(
    rf"\b(?P<phrase>{'|'.join(_PHRASES)})|{RANGE}[ -]?(?:(?:more|additional|full|extra) )?"
    r"(?P<unit>(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week)s?\b|h\b|秒|分(?!の)|時間)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d])|(?<=。)")
_ADVICE = re.compile(r"\b(?:stored?|storing|leftovers?|keeps|will (?:keep|last)|reheat\w*)\b", re.I)
_NOT_SPENT_BEFORE = re.compile(
    r"\b(?:every|up to|last|final|first|after|within|at|than|with) "
    r"(?:about |the |an? |around )?$",
    re.IGNORECASE,
)
_NOT_SPENT_AFTER = re.compile(
    r" ?(?:intervals?|increments?|bursts?|ahead|in advance|before the end|mark|at a time|left)",
    re.I,
)
_EACH_SIDE = re.compile(r",? \(?(?:per|(?:on )?each|a) side", re.IGNORECASE)
_RANGE_JOINT = re.compile(r" ?(?:[-–]|to) ?|,? \(?(?:and |or )?up to ")
_ALTERNATIVE = re.compile(r"\b(?:or|preferably|ideally|if|total)\b(?! until| so\b)|^\W*\($", re.I)
_OTHERWISE = re.compile(r"\W*(?:alternatively|or|if)\b", re.IGNORECASE)
_AT_THE_SAME_TIME = re.compile(
    r"^\W*(?:meanwhile|in the meantime|while|whilst)\b|\btotal\b", re.IGNORECASE
)

Range = tuple[float, float]


def duration_of(step: str) -> tuple[int, int] | None:
    """The least and the most seconds, or None if the step names no time.

    Times add up, but for alternatives, intervals, advice on storing, and what happens meanwhile.
    """
    spent: list[Range] = []
    for sentence in _SENTENCE.split(step):
        own = [] if _ADVICE.search(sentence) else list(_times(sentence))
        if not own or (spent and _OTHERWISE.match(sentence)):
            continue
        least, most = sum(time[0] for time in own), sum(time[1] for time in own)
        if spent and _AT_THE_SAME_TIME.search(sentence):
            least, most = map(max, spent.pop(), (least, most))
        spent.append((least, most))
    return (round(sum(s[0] for s in spent)), round(sum(s[1] for s in spent))) if spent else None


def _times(sentence: str) -> Iterator[Range]:
    last: Range | None = None
    end = 0
    for time in _TIME.finditer(sentence):
        between, end = sentence[end : time.start()], time.end()
        least, most = _seconds(time)
        if last and _RANGE_JOINT.fullmatch(between):
            last = last[0], max(last[1], most)
        elif _NOT_SPENT_BEFORE.search(between[-30:]) or _NOT_SPENT_AFTER.match(sentence, end):
            continue
        elif last and _ALTERNATIVE.search(between) and not re.search(r"\bthen\b", between):
            last = min(last[0], least), max(last[1], most)
        else:
            if last:
                yield last
            last = least, most
    if last:
        yield last


def _seconds(time: re.Match[str]) -> Range:
    if time["phrase"]:
        least, most = _PHRASES.get(time["phrase"].lower(), (0, 0))
    else:
        unit = _SECONDS.get(time["unit"][0].lower(), 0)
        least, most = (
            value_of(end) * unit for end in (time["least"], time["most"] or time["least"])
        )
    sides = 2 if _EACH_SIDE.match(time.string, time.end()) else 1
    return sides * least, sides * max(least, most)
