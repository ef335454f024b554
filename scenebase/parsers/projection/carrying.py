"""An original's mentions and attachments, carried along an alignment to its translation."""

from collections.abc import Sequence

from msgspec.structs import replace

from scenebase.parsers.attachment.candidates import OBJECT, PREPOSITION_TAGS, kind_of
from scenebase.parsers.projection.alignment import links
from scenebase.parsers.projection.encoder import Array
from scenebase.parsers.projection.languages import LANGUAGES, Language, plain
from scenebase.parsers.projection.originals import Original
from scenebase.schema import Edge, Graph, Node, Span, Text
from scenebase.schema.labels import ATTACHMENT, MENTIONS, PARSED

_LEAST = 0.1
"""A word that must go somewhere follows a weaker link than those that are listed."""
_GAP = 2
"""Unaligned words that may lie between two words of a mention."""
_REACH = 4
"""How far before its object a preposition is looked for."""
_ROLES = ("preposition", "silver_governor", "hyp_governor")


class Carrier:
    def __init__(self, original: Original, text: Text, words: list[Node], table: Array) -> None:
        self._original, self._text, self._words = original, text, words
        self._tokens = original.tree.nodes
        self._probabilities: list[list[float]] = table.tolist()
        self._language = LANGUAGES.get(text.language, Language())
        self._plain = [plain(word) for word in words]
        self._content = [at for at, w in enumerate(self._plain) if self._language.is_content(w)]
        self._sources: list[list[int]] = [[] for _ in words]
        for token, word in links(table):
            self._sources[word].append(token)

    def graphs(self) -> list[Graph]:
        """The words with their alignment and attachments; then the mentions, if there are any."""
        self._describe_words()
        mentions = [self._mention(at) for at in range(len(self._original.mentions))]
        syntax = Graph(self._words, kind="syntax", text=self._text.ref)
        if self._original.caption:
            syntax.extra["caption"] = self._original.caption
        self._attach(syntax)
        return [syntax, *[Graph(mentions, text=self._text.ref, id=MENTIONS)] * bool(mentions)]

    def _describe_words(self) -> None:
        for at, (word, sources) in enumerate(zip(self._words, self._sources, strict=True)):
            if sources:
                self._take_after(max(sources, key=lambda token: self._probabilities[token][at]), at)
                word.spans += [self._place(self._tokens[token].spans[0]) for token in sources]
            else:
                word.extra["unaligned"] = True

    def _take_after(self, token: int, word: int) -> None:
        self._words[word].tag = self._tokens[token].tag
        self._words[word].score = round(self._probabilities[token][word], 3)

    def _place(self, span: Span) -> Span:
        return Span(span.start, span.end, self._original.text.ref)

    def _best(self, token: int, among: Sequence[int]) -> int | None:
        word = max(among, key=self._probabilities[token].__getitem__, default=None)
        return word if word is not None and self._probabilities[token][word] >= _LEAST else None

    def _mention(self, number: int) -> Node:
        mention, tokens = self._original.mentions[number]
        carried = replace(mention, names=[], spans=[], extra={"original": mention.names[0]})
        found = ((token, self._best(token, self._content)) for token in self._by_headship(tokens))
        token, head = next((pair for pair in found if pair[1] is not None), (0, None))
        if head is None:
            carried.extra["unaligned"] = True
            return carried
        first, last = self._extent(head, set(tokens), -1), self._extent(head, set(tokens), 1)
        span = Span(self._words[first].spans[0].start, self._words[last].spans[0].end)
        carried.names, carried.spans = [self._text.content[span.start : span.end]], [span]
        carried.score = round(self._probabilities[token][head], 3)
        carried.extra["head"] = head
        for word in self._words[first : last + 1]:
            word.chain, word.boxes = mention.chain, mention.boxes
            word.extra |= {"mention": number, "types": (mention.tag or "").split("/")}
        return carried

    def _by_headship(self, tokens: list[int]) -> list[int]:
        """English puts a phrase's head last; nouns are tried before the other words."""
        return sorted(tokens, key=lambda at: (kind_of(self._tokens[at].tag) != "noun", -at))

    def _extent(self, head: int, tokens: set[int], step: int) -> int:
        """The mention's last word in one direction, short of words that translate others."""
        language, end = self._language, head
        for word in range(head + step, len(self._words) if step > 0 else -1, step):
            sources, spelling = self._sources[word], self._plain[word]
            is_content = language.is_content(spelling)
            if abs(word - end) > _GAP + 1 or "mention" in self._words[word].extra:
                break
            if tokens.intersection(sources):
                if is_content or (step < 0 and spelling not in language.prepositions):
                    end = word
            elif sources and (is_content or spelling not in language.determiners):
                break
        has_article = step < 0 < end and self._plain[end - 1] in language.determiners
        return end - (has_article and self._plain[end] not in language.determiners)

    def _attach(self, syntax: Graph) -> None:
        tree, gold = self._original.tree, self._original.gold
        objects = {edge.object: edge.subject for edge in tree.edges if edge.label == OBJECT}
        heads = {edge.subject: edge.object for edge in tree.edges}
        odds = {edge.subject: edge.score or 0 for edge in tree.edges if edge.label == ATTACHMENT}
        taken: set[int | None] = {None}
        for token in dict.fromkeys([*gold, *odds]):
            noun = self._best(objects[token], self._content) if token in objects else None
            word = self._preposition(token, noun, taken)
            taken.add(word)
            others = [at for at in self._content if at not in (word, noun)]
            governors = gold.get(token, heads.get(token)), heads.get(token)
            chosen, parsed = (None if at is None else self._best(at, others) for at in governors)
            if None in (word, chosen):
                syntax.extra.setdefault("unaligned", []).append(self._record(word, chosen, parsed))
            if word is None:
                continue
            self._words[word].tag = PREPOSITION_TAGS[0]
            if noun is not None and noun != word:
                syntax.edges.append(Edge(noun, OBJECT, word))
            link = max(self._probabilities[token][word], _LEAST)
            arcs = zip((ATTACHMENT, PARSED), governors, (chosen, parsed), strict=True)
            for label, governor, head in arcs:
                if governor is not None and head is not None:
                    is_gold = label == ATTACHMENT and token in gold
                    probability = 1 if is_gold else odds.get(token, 1)
                    score = round(probability * link * self._probabilities[governor][head], 3)
                    extra = {"gold": is_gold} if label == ATTACHMENT else {}
                    syntax.edges.append(Edge(word, label, head, score=score, extra=extra))
                    self._take_after(governor, head)

    def _preposition(self, token: int, noun: int | None, taken: set[int | None]) -> int | None:
        """The preposition that it is aligned to, or else a free one just before its object."""
        known = self._language.prepositions
        free = [
            at
            for at, spelling in enumerate(self._plain)
            if at not in taken and (spelling in known or not known)
        ]
        word = self._best(token, free)
        if word is None and noun is not None and known:
            near = (at for at in reversed(free) if 0 < noun - at <= _REACH)
            return next((at for at in near if not self._sources[at]), None)
        return word

    def _record(self, *words: int | None) -> dict[str, list[object]]:
        """An attachment that gets no edge, as PP-Flickr's JSON spells one."""
        return {
            role: [None, ""] if word is None else [word, self._words[word].names[0]]
            for role, word in zip(_ROLES, words, strict=True)
        }
