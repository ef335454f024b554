"""One line of the benchmark table, and how the table prints."""

from dataclasses import dataclass

HEADER = (
    "| Task | Measure | scenebase | Alternative | Its figure | Ratio |\n|---|---|--:|---|--:|--:|"
)


@dataclass
class Row:
    task: str
    measure: str
    ours: float
    alternative: str
    theirs: float
    higher_is_better: bool = False

    @property
    def ratio(self) -> float:
        """Above 1 when scenebase is ahead."""
        ahead, behind = (self.ours, self.theirs)[:: 1 if self.higher_is_better else -1]
        return ahead / behind if behind else float("inf")

    def __str__(self) -> str:
        cells = [self.task, self.measure, _figure(self.ours), self.alternative]
        return f"| {' | '.join(cells)} | {_figure(self.theirs)} | {self.ratio:,.2f}x |"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
