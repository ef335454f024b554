"""A stored run's items: each prediction with its gold, a batch of documents at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from scenebase.library.base import select
from scenebase.library.scoring.captions import default_caption_profile, parse_all
from scenebase.loaders.ranking import ranking_of
from scenebase.parsers import load_parser
from scenebase.schema import Document, Graph, NotFound, ScenebaseError, Text
from scenebase.scoring.documents import count_unpaired, document_pairs, picture_references
from scenebase.scoring.evaluation import Scorer, default_profile, profile_class
from scenebase.scoring.profile import Pair, Scorable
from scenebase.scoring.settings import Settings
from scenebase.store import Filter, Snapshot
from scenebase.support.lazy import cached_property

Record = TypeVar("Record", Document, Text, Graph)

_SAMPLED = 20
_UNPAIRED = "Predictions with no gold, left out"
_OUTDATED = "Gold graphs made on words that have since changed, left out"


class RunPairs:
    def __init__(
        self, snapshot: Snapshot, run: str, gold: str | None, split: str | None, settings: Settings
    ) -> None:
        self.snapshot = snapshot
        if (found := snapshot.find_source(run)) and found.role == "dataset" and not gold:
            raise NotFound(
                f"There is no run named {run!r}. To score that dataset's graphs, name a gold."
            )
        self.source = source = found or snapshot.source(run, "run")
        if not (gold := gold or source.dataset):
            raise ScenebaseError(f"The run {run} belongs to no dataset. Name a gold.")
        snapshot.source(gold)
        self.run, self.gold, self.split = run, gold, split or source.split
        self.dataset = run if source.role == "dataset" else source.dataset or gold
        name = settings.profile or self._default_profile()
        self._compares = profile_class(name).compares_descriptions and gold != self.dataset
        self._everything = name == "chair"
        parser = source.settings.get("signature") or source.parser
        if self._parses_references:
            parser = f"{parser or 'none'};references={load_parser().signature}"
        self.scorer = Scorer(replace(settings, profile=name), parser, self._gold_graphs)

    def keys(self) -> list[str]:
        role = self.snapshot.source(self.dataset).role
        return self.snapshot.document_keys(
            select(self.snapshot, **{role: self.dataset}, split=self.split)
        )

    def splits(self) -> list[str]:
        """Those of the dataset that are scored together."""
        whole = Filter(source=self.dataset)
        tallies = [] if self.split else [self.snapshot.tally(kind, whole) for kind in (Text, Graph)]
        return sorted({row[1] for rows in tallies for row in rows if row[1]})

    def keeps_rankings(self) -> bool:
        return all(map(ranking_of, self._sample(Graph, self.run)))

    def of(self, keys: list[str]) -> tuple[list[Pair], Counter[str]]:
        """The items of some documents, and how much was left out for each reason."""
        left_out = Counter[str]()
        twins = self._twins(keys)
        ours = self._held(self.run, self.dataset, keys, self.split)
        theirs = self._held(self.gold, self.gold, [*keys, *twins], None)
        theirs.update({key: theirs[twin] for twin, key in twins.items() if twin in theirs})
        for key in keys:
            graphs = theirs[key].graphs
            theirs[key].graphs = [graph for graph in graphs if not graph.earlier_texts]
            left_out[_OUTDATED] += len(graphs) - len(theirs[key].graphs)
        references = self._references({key: theirs[key] for key in keys if ours[key].texts})
        pairs = []
        for key in keys:
            predicted = ours[key]
            if not (predicted.texts or self._of_documents):
                continue  # A parser had nothing to read here, so it has missed nothing.
            own = document_pairs(
                key,
                predicted.texts,
                predicted,
                theirs[key],
                of_texts=self._of_texts,
                otherwise=references.get(key, ()),
            )
            left_out[_UNPAIRED] += count_unpaired(predicted.graphs, own)
            pairs += own
        return pairs, left_out

    def _references(self, documents: dict[str, Document]) -> dict[str, list[Scorable]]:
        """What else is said of each picture, for profiles that take any description of it."""
        if not self._compares:
            return {}
        found = {key: picture_references(each, self._everything) for key, each in documents.items()}
        sides = (side for each in found.values() for side in each)
        graphs = parse_all(load_parser(), sides) if self._parses_references else {}
        homes = {key: text.document for key, each in documents.items() for text in each.texts}
        return {
            key: [
                side if isinstance(side, Graph) else replace(graphs[side], document=homes[key])
                for side in each
                if isinstance(side, Graph) or side in graphs
            ]
            for key, each in found.items()
        }

    def _twins(self, keys: list[str]) -> dict[str, str]:
        """A user's file has a corpus's ids, in a collection that is named after its dataset."""
        if self.gold == self.dataset:
            return {}
        twins = {}
        for key in keys:
            collection, _, id = key.partition(":")
            twins[f"{self.gold}:{id}"] = key
            if collection == self.dataset:
                twins[f"{self._gold_collection}:{id}"] = key
        return twins

    def _held(
        self, source: str, dataset: str, keys: list[str], split: str | None
    ) -> dict[str, Document]:
        """A source's graphs, with the texts of a dataset that they may describe."""
        documents: dict[str, Document] = defaultdict(lambda: Document(""))
        described = set()
        for text in self.snapshot.texts(Filter(documents=keys, source=dataset, split=split)):
            documents[text.document].texts.append(text)
            described.add(text.key)
        selection = Filter(documents=keys, source=source, kind=self.scorer.profile.kind)
        for graph in self.snapshot.graphs(selection):
            if not (split and graph.text) or f"{graph.document}#{graph.text}" in described:
                documents[graph.document].graphs.append(graph)
        return documents

    def _default_profile(self) -> str:
        name = default_profile(self._sample(Graph, self.run))
        if name == "exact" and self.gold != self.dataset and not self._sample(Graph, self.gold):
            return default_caption_profile(text.content for text in self._sample(Text, self.gold))
        return name

    def _sample(self, model: type[Record], source: str) -> list[Record]:
        return [each for _, each in self.snapshot.page(model, Filter(source=source), 0, _SAMPLED)]

    def _gold_graphs(self) -> Iterator[Graph]:
        selection, after = Filter(source=self.gold, kind="scene"), 0
        while page := self.snapshot.page(Graph, selection, after, 10 * _SAMPLED):
            after = page[-1][0]
            yield from (graph for _, graph in page)

    @cached_property
    def _parses_references(self) -> bool:
        if not (self._compares and self._sample(Text, self.gold)):
            return False
        scenes = Filter(source=self.gold, kind="scene")
        return self._everything or not self.snapshot.page(Graph, scenes, 0, 1)

    @cached_property
    def _gold_collection(self) -> str:
        documents = self._sample(Document, self.gold)
        return documents[0].key.partition(":")[0] if documents else self.gold

    @cached_property
    def _of_texts(self) -> bool:
        return self.snapshot.has_graph(Filter(source=self.run), of_text=True)

    @cached_property
    def _of_documents(self) -> bool:
        return self.snapshot.has_graph(Filter(source=self.run), of_text=False)
