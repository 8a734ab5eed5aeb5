"""Where a chart's marks go, in percent, so that it fits any width and its text keeps its size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from bot.rules.overview.figures import Figures, Tally
from bot.rules.probes.budget import amount


@dataclass(frozen=True)
class Mark:
    day: date
    text: str
    x: float
    """Of its middle."""
    y: float
    """Of its top."""
    height: float


@dataclass(frozen=True)
class Series:
    name: str
    label: str
    marks: list[Mark]


@dataclass(frozen=True)
class Plot:
    is_bars: bool
    width: float
    """Of a bar."""
    ticks: list[tuple[float, str]]
    series: list[Series]
    table: list[tuple[date, list[str]]]
    """The same figures, for the days that have any."""


_Measure = tuple[str, str, Callable[[Tally], float | None]]


def of(figures: Figures) -> dict[str, Plot]:
    findings: list[_Measure] = [
        ("fixes", "To fix", lambda day: day.fail),
        ("asks", "For a person", lambda day: day.ask),
    ]
    canary: list[_Measure] = [
        ("visible", "Visible pass", lambda day: day.canary.visible if day.canary else None),
        ("blind", "Blind pass", lambda day: day.canary.blind if day.canary else None),
    ]
    spend: list[_Measure] = [("dollars", "Dollars", lambda day: day.spend.dollars)]
    days = figures.by_day.values()
    most_findings, most_spent = (
        max(day.fail + day.ask for day in days),
        max(day.spend.dollars for day in days),
    )
    return {
        "findings": _plot(figures, findings, _round_up(most_findings, 2), "{:,.0f}".format, is_bars=True),
        "canary": _plot(figures, canary, 1, "{:.0%}".format, is_bars=False),
        "spend": _plot(figures, spend, _round_up(most_spent, 0.02), _dollars, is_bars=True),
    }


def _dollars(value: float) -> str:
    return amount("dollars", value).removesuffix(".00")


def _round_up(value: float, least: float) -> float:
    """To a number whose half is round too."""
    unit = 10.0 ** math.floor(math.log10(max(value, least)))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= max(value, least))


def _plot(
    figures: Figures, measures: Sequence[_Measure], top: float, told: Callable[[float], str], *, is_bars: bool
) -> Plot:
    series, table, slot = (
        [Series(name, label, []) for name, label, _ in measures],
        [],
        100 / len(figures.by_day),
    )
    for index, (day, tally) in enumerate(figures.by_day.items()):
        values = [measure(tally) for _, _, measure in measures]
        if None in values or (is_bars and not any(values)):
            continue
        table.append((day, [told(value or 0) for value in values]))
        floor = 100.0
        for each, value in zip(series, values, strict=True):
            height = 100 * (value or 0) / top
            each.marks.append(Mark(day, told(value or 0), (index + 0.5) * slot, floor - height, height))
            floor -= height * is_bars
    ticks = [(100 - 100 * share, told(top * share)) for share in (0, 0.5, 1)]
    return Plot(is_bars, 0.72 * slot, ticks, series, table)
