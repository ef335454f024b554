"""Label sets of the corpora. Graphs may hold other labels; loading reports those."""

FLOW_TAGS = {
    "F": "food",
    "T": "tool",
    "D": "duration",
    "Q": "quantity",
    "Ac": "action by the cook",
    "Ac2": "second part of an action",
    "Af": "action by food",
    "At": "action by a tool",
    "Sf": "state of food",
    "St": "state of a tool",
}

# The label in corpus files, and its name in the papers.
FLOW_LABELS = {
    "a": "Agent",
    "t": "Targ",
    "d": "Dest",
    "f-comp": "F-comp",
    "t-comp": "T-comp",
    "f-eq": "F-eq",
    "t-eq": "T-eq",
    "a-eq": "A-eq",
    "f-part-of": "F-part-of",
    "t-part-of": "T-part-of",
    "f-set": "F-set",
    "v-tm": "V-tm",
    "o": "other-mod",
}


_SHORT_LABELS = {name.lower(): label for label, name in FLOW_LABELS.items()}


def short_label(label: str) -> str:
    """A flow label as the corpus files spell it, whichever way it was given."""
    return _SHORT_LABELS.get(label.lower(), label.lower())


ATTACHMENT = "attachment"


PARSED = "parsed"


MENTIONS = "mentions"
"""The id of the graph that holds a caption's mentions."""


BOXES = "boxes"
"""The id of the graph that holds an image's boxes; `extra["chains"]` says whose they are."""
