"""What each bowl, pan and jar holds as a recipe goes on."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from scenebase.flows.graph import ACTIONS, Flow
from scenebase.support.deadline import check_deadline

_ON_THE_STOVE = "pan saucepan skillet frypan pot stockpot wok griddle casserole cooker dutch-oven"
_IN_THE_OVEN = "pan dish tin tray sheet casserole ramekin mould mold"
_FOR_MIXING = "bowl mixer processor blender"
_FOR_RESTING = ("plate", "tray", "board", "rack")
_OTHERS = (
    "plate jar jug pitcher bag container cup mug glass platter shaker mortar colander "
    "basket crockpot steamer fryer bottle tub board rack insert liner"
)
_FAMILIES = [set(kinds.split()) for kinds in (_ON_THE_STOVE, _IN_THE_OVEN, _FOR_MIXING)]
_KINDS = set(_OTHERS.split()).union(*_FAMILIES)
_GENERAL = ("pan", "pot", "bowl", "dish")
"""What any other container of its family may be called."""
_JAPANESE = re.compile("鍋|ボウル|ボール|パン|皿|器|型|バット")
_SIZES = {"small": "small", "medium": "medium", "large": "large", "big": "large"}
_NEW = re.compile(
    r"\b(?:an?|two|another|separate|second|clean|different|new)\b(?:(?!the\b)[^,.])*$"
)
_KNOWN = re.compile(r"\b(?:same|prepared)\b")
_TAKING_OUT = re.compile(r"remove|transfer|take|lift|turn out|unmo|scoop out|取り出")
_DISCARDING = re.compile(r"discard|throw")
_ADDING = re.compile(r"add\b|(?:stir|mix|fold|beat|whisk) in\b")
_HELD = re.compile(r"mixer|(?:immersion|stick|hand|pastry) blender")
_WHOLE = re.compile(r"mixture|ingredients|batter|dough")
_COOKING_ON = re.compile(r"add|melt|heat|pour|saut|fry|cook|deglaze|reduce|lower")
_ALL = re.compile(r"remain|rest|all")


@dataclass(eq=False)
class Container:
    """Sets of nodes are the bits of an integer, since every action makes a new one."""

    mentions: list[int]
    kind: str
    words: set[str]
    """Those of its mentions and of their modifiers."""
    states: list[tuple[int, int]] = field(default_factory=list)
    """A step, and the nodes that have gone into what it then holds."""

    rests_from: "Container | None" = None
    """The pan whose food has been set aside here."""

    @property
    def now(self) -> int:
        return self.states[-1][1] if self.states else 0

    def after(self, step: int) -> list[int]:
        return _members(next((held for at, held in reversed(self.states) if at <= step), 0))

    def during(self, step: int | None = None) -> list[int]:
        """All that it holds at some time in a step, or in the whole recipe."""
        held = (_members(nodes) for at, nodes in self.states if step in (None, at))
        return sorted(set(self.after(step - 1) if step else ()).union(*held))


class Containers:
    """Follows the food through the actions. An action happens where its destination is, or else
    where its food is; food that it takes from another container leaves that one.

    `lead_in` gives the few words before a node, and `label` its words with its modifiers.
    """

    def __init__(
        self,
        flow: Flow,
        steps: Sequence[int | None],
        lead_in: Callable[[int], str],
        label: Callable[[int], str],
    ) -> None:
        self._flow, self._nodes = flow, flow.graph.nodes
        self.all: list[Container] = []
        self.of_mention: dict[int, Container] = {}
        self._holds = [1 << node for node in range(len(flow.tags))]
        self._place: dict[int, Container | None] = {}
        self._foods = sum(1 << node for node in flow.ingredients)
        self._step = 0
        self._loose: list[tuple[int, int]] = []
        self._last: Container | None = None
        for node in flow.in_flow_order(range(len(flow.tags))):
            check_deadline()
            self._step = steps[node] or self._step
            if flow.tags[node] == "T" and (kind := _kind(self._nodes[node].name)):
                self._mention(node, kind, lead_in(node), label(node))
            elif flow.tags[node] in ACTIONS:
                self._act(node)
            else:
                for source in flow.inward[node]:
                    self._holds[node] |= self._holds[source]
                self._place[node] = self._first_place(reversed(flow.inward[node]))

    def _mention(self, node: int, kind: str, lead_in: str, label: str) -> None:
        words = {_SIZES.get(word, word) for word in re.findall(r"\w+", label)}
        sources = [source for source, _ in self._flow.dependents[node]]
        is_new = _NEW.search(lead_in) and not _KNOWN.search(lead_in)
        container = self._whole_of(node) or (None if is_new else self._known(kind, words, sources))
        if not container:
            self.all.append(container := Container([], kind, set()))
            # As in "Melt the butter. Add the onions to the pan."
            for source in () if is_new else self._flow.inward[node]:
                if not self._place.get(source):
                    self._place[source] = container
                    self._fill(container, self._holds[source])
        container.mentions.append(node)
        container.words |= words
        self.of_mention[node] = self._place[node] = container

    def _whole_of(self, node: int) -> Container | None:
        """The container of "a pot or a deep pan", and of "the bowl of a mixer"."""
        near = (other for other, _ in self._flow.heads[node] + self._flow.dependents[node])
        return next(filter(None, map(self.of_mention.get, near)), None)

    def _known(self, kind: str, words: set[str], sources: list[int]) -> Container | None:
        """Of the containers that the words allow, the one that the graph leads from, or else the
        one that is described best and was used last."""
        sizes = words & {*_SIZES}
        places = filter(None, map(self._place.get, sources))
        led_from = [each if each.kind == kind else each.rests_from or each for each in places]
        fitting = [
            each
            for each in self.all[-20:]
            if not (sizes and each.words & {*_SIZES} and not sizes & each.words)
            if each.kind == kind or any({kind, each.kind} <= family for family in _FAMILIES)
            if each.kind == kind or kind in _GENERAL or each in led_from
        ]
        return max(
            reversed(fitting),
            key=lambda each: (
                len((words - {kind}) & each.words),
                each in led_from,
                each.kind == kind,
                each.states[-1][0] if each.states else 0,
            ),
            default=None,
        )

    def _act(self, action: int) -> None:
        flow, verb = self._flow, self._nodes[action].name
        inputs = [
            (node, label)
            for node, label in flow.dependents[action]
            if node in flow.inward[action] and label not in ("f-part-of", "s")
        ]
        foods = [node for node, _ in inputs if node not in self.of_mention]
        source = self._first_place(n for n, label in flow.dependents[action] if label == "s")
        place = self._place_of(action, inputs)
        unplaced = len(foods) == len(inputs)
        if (
            place
            and place.rests_from
            and place.kind in _FOR_RESTING
            and unplaced
            and _COOKING_ON.match(verb)
        ):
            # After "Transfer to a plate", the cook adds the onions to the pan.
            resting = [food for food in foods if self._place.get(food) is place]
            if all(flow.tags[food] != "F" for food in resting):
                place, foods = place.rests_from, [food for food in foods if food not in resting]
        elif not place and _ADDING.match(verb) and self._is_fresh_start(inputs):
            place = (
                self._last if self._last and self._last.states[-1][0] >= self._step - 1 else None
            )
        if place and not unplaced and foods and all(flow.tags[food] in ACTIONS for food in foods):
            # "Chop the leeks and slice the ham. Put in a bowl" means all that lies ready.
            foods += (node for node, step in self._loose if step == self._step)
            self._loose = []
        held = self._holds[action]
        for food in foods:
            held |= self._holds[food]
        heads = (self._nodes[head].name for head in flow.onward[action])
        if any(map(_DISCARDING.match, (verb, *heads))) and place:
            named = sum({1 << each for food in foods for each in self._named(food)})
            held = (held | place.now) & ~named
            place.states.append((self._step, held))
        else:
            for food in foods:
                if (left := self._place.get(food)) and left is not place:
                    self._take(food, left)
                    if place and left.kind in _FAMILIES[0]:
                        place.rests_from = left
            if not foods and source and not place and self._leaves(action):
                held |= source.now
                source.states.append((self._step, 0))
            if place:
                held = self._fill(place, held)
        if not place and not flow.onward[action] and not _DISCARDING.match(verb):
            self._loose.append((action, self._step))
        self._last = place or (self._last if not self._leaves(action) else None)
        self._holds[action], self._place[action] = held, place

    def _place_of(self, action: int, inputs: list[tuple[int, str]]) -> Container | None:
        tags = self._flow.tags
        named = [node for node, _ in inputs if node in self.of_mention]
        # "Beat with a mixer" leaves the food in its bowl.
        means = [node for node in named if _HELD.search(self._nodes[node].name)]
        named = [node for node in named if node not in means]
        towards = [node for node, label in inputs if label == "d"]
        if place := self._first_place([n for n in towards if n in named] + towards + named):
            return place
        onto_food = any(tags[node] != "T" and self._has_food(node) for node in towards)
        if onto_food or self._leaves(action):
            return None
        order = sorted(
            inputs, key=lambda each: (each[1] not in ("t", "a"), -self._flow.ranks[each[0]])
        )
        return self._first_place([*(node for node, _ in order if node not in means), *means])

    def _is_fresh_start(self, inputs: list[tuple[int, str]]) -> bool:
        """As in "Add the eggs", if the graph does not say to what."""
        return all(label != "d" or not self._has_food(node) for node, label in inputs)

    def _leaves(self, action: int) -> bool:
        """ "Remove from the pan" takes the food out, but "remove from the heat" does not."""
        dependents = self._flow.dependents[action]
        tools = [(node, label) for node, label in dependents if self._flow.tags[node] == "T"]
        if any(label == "s" and node in self.of_mention for node, label in tools):
            return True
        heads = (self._nodes[head].name for head in self._flow.onward[action])
        taking = _TAKING_OUT.match(self._nodes[action].name)
        return bool(taking) and not tools and not any(map(_DISCARDING.match, heads))

    def _take(self, food: int, container: Container) -> None:
        """Of a part, only the ingredients that it names leave. "Half" leaves some of each."""
        dependents = self._flow.dependents[food]
        amounts = [self._nodes[node].name for node, _ in dependents if self._flow.tags[node] == "Q"]
        if amounts and not any(map(_ALL.search, amounts)):
            return
        is_part = any(label == "f-part-of" for _, label in dependents)
        if is_part and self._flow.tags[food] == "F" and not _WHOLE.search(self._nodes[food].name):
            gone = sum(1 << each for each in self._named(food))
        else:
            gone = self._holds[food]
        container.states.append((self._step, container.now & ~gone))

    def _named(self, food: int) -> list[int]:
        """The ingredients in a food that its own last word names."""
        word = _singular(self._nodes[food].name.rpartition(" ")[2])
        return [
            node
            for node in self._flow.ingredients
            if self._holds[food] >> node & 1 and self._flow.tags[food] == "F"
            if word in map(_singular, self._nodes[node].name.split())
        ]

    def _has_food(self, node: int) -> bool:
        return bool(self._holds[node] & self._foods)

    def _fill(self, container: Container, nodes: int) -> int:
        container.states.append((self._step, container.now | nodes))
        return container.now

    def _first_place(self, nodes: Iterable[int]) -> Container | None:
        return next(filter(None, map(self._place.get, nodes)), None)


def _kind(name: str) -> str | None:
    """The word that makes a tool a container."""
    last = re.split(r"[ /]", name.replace("dutch oven", "dutch-oven"))[-1]
    forms = (last, last.removesuffix("s"), last.removesuffix("es"), last.rpartition("-")[2])
    japanese = _JAPANESE.search(name)
    return next((form for form in forms if form in _KINDS), japanese[0] if japanese else None)


def _singular(word: str) -> str:
    return re.sub(r"(?:ves|f|ies|y|e?s|e)$", "", word)


def _members(nodes: int) -> list[int]:
    return [at for at, bit in enumerate(reversed(f"{nodes:b}")) if bit == "1"]
