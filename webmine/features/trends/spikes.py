"""Counts over time, and the periods in which a subject's share of the documents jumps."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from math import log

import numpy as np

from webmine.errors import InputError
from webmine.features.trends.significance import SIGNIFICANCE, holm, tail_chance

_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
PERIODS = (*_DAYS, *_MONTHS)
MAX_PERIODS = 2000
_FEW_PERIODS, _MANY_PERIODS = 6, 40
_DOCUMENTS_A_PERIOD = 8
_NEIGHBOURS = 4  # periods with documents, on each side
_MIN_RISE = 1.5  # in a large collection, a far smaller one is significant


@dataclass(frozen=True)
class Spike:
    place: int  # among the periods
    count: int
    expected: float  # at the share of the neighbouring periods
    p: float  # corrected for the number of series and periods


@dataclass(frozen=True)
class Calendar:
    """Consecutive periods."""

    period: str
    starts: list[date]

    @cached_property
    def labels(self) -> list[str]:
        return [_label(start, self.period) for start in self.starts]

    def end(self, place: int) -> date:
        """The last day of a period."""
        number = _number(self.starts[place], self.period)
        return (
            date.max
            if number == _number(date.max, self.period)
            else _start(number + 1, self.period) - timedelta(1)
        )

    def place(self, day: date) -> int:
        """Among the periods; outside them for a stray date."""
        return _number(day, self.period) - _number(self.starts[0], self.period)


def make_calendar(dates: Sequence[date], period: str | None = None) -> Calendar:
    """The periods that cover the dates, of which there is at least one."""
    if period not in (None, *PERIODS):
        raise InputError(f"Unknown period {period!r}: use {', '.join(PERIODS)}.")
    first, last = _span(dates)
    period = period or _choose_period(dates, first, last)
    start, count = _number(first, period), _count_periods(first, last, period)
    if count > MAX_PERIODS:
        raise InputError(
            f"{first} to {last} has {count:,} {period}s; the limit is {MAX_PERIODS:,}. Use a longer period."
        )
    return Calendar(period, [_start(start + place, period) for place in range(count)])


def find_spikes(counts: np.ndarray, totals: np.ndarray) -> list[list[Spike]]:
    """The spikes of each row of `counts` (series x periods), where `totals` are all documents a period.

    A period is compared with its neighbours by Fisher's exact test, and must stand well above those on each
    side. So a busy period is no spike, nor is a slow rise, nor a step to a new level.
    """
    spikes: list[list[Spike]] = [[] for _ in counts]
    filled = np.flatnonzero(totals)
    if len(filled) < 2:
        return spikes
    counts, totals = counts[:, filled], totals[filled]
    (before, after), (total_before, total_after) = _sides(counts), _sides(totals)
    near_counts, near_totals = before + after, total_before + total_after
    expected = near_counts * totals / near_totals
    higher_side = np.maximum(before / total_before.clip(1), after / total_after.clip(1))
    rows, columns = np.nonzero((counts > 1) & (counts >= _MIN_RISE * higher_side * totals))
    found, drawn = counts[rows, columns], totals[columns]
    chances = tail_chance(found, drawn, found + near_counts[rows, columns], drawn + near_totals[columns])
    for row, column, p in zip(rows, columns, holm(chances, counts.size).tolist(), strict=True):
        if p < SIGNIFICANCE:
            spike = Spike(filled[column].item(), counts[row, column].item(), expected[row, column].item(), p)
            spikes[row].append(spike)
    return spikes


def _sides(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each period, the sums over its earlier and its later neighbours."""
    places = np.arange(counts.shape[-1])
    sums = np.insert(counts, 0, 0, axis=-1).cumsum(axis=-1)
    starts, ends = (places - _NEIGHBOURS).clip(0), (places + _NEIGHBOURS + 1).clip(max=len(places))
    return sums[..., places] - sums[..., starts], sums[..., ends] - sums[..., places + 1]


def _span(dates: Sequence[date]) -> tuple[date, date]:
    """Without the odd date, such as 1970-01-01, that lies years away from nearly all the others."""
    days = np.array([day.toordinal() for day in dates])
    low, high = np.quantile(days, [0.03, 0.97], method="nearest")
    reach = max(2 * (high - low), 365)
    near = days[(days >= low - reach) & (days <= high + reach)]
    return date.fromordinal(near.min()), date.fromordinal(near.max())


def _choose_period(dates: Sequence[date], first: date, last: date) -> str:
    """The one that comes nearest to a readable number of periods, and is no finer than the dates."""
    wanted = min(max(len(dates) / _DOCUMENTS_A_PERIOD, _FEW_PERIODS), _MANY_PERIODS)
    finest = "day"
    if first < last and all(day.day == 1 for day in dates):
        finest = "year" if all(day.month == 1 for day in dates) else "month"
    possible = PERIODS[PERIODS.index(finest) :]
    return min(possible, key=lambda period: abs(log(_count_periods(first, last, period) / wanted)))


def _count_periods(first: date, last: date, period: str) -> int:
    return _number(last, period) - _number(first, period) + 1


def _number(day: date, period: str) -> int:
    if period in _DAYS:
        return (day.toordinal() - 1) // _DAYS[period]  # day 1 was a Monday
    return (12 * day.year + day.month - 1) // _MONTHS[period]


def _start(number: int, period: str) -> date:
    if period in _DAYS:
        return date.fromordinal(number * _DAYS[period] + 1)
    year, month = divmod(number * _MONTHS[period], 12)
    return date(max(year, 1), month + 1, 1)


def _label(start: date, period: str) -> str:
    year = start.year
    longer = {
        "month": f"{year}-{start.month:02}",
        "quarter": f"{year} Q{(start.month + 2) // 3}",
        "year": f"{year}",
        "decade": f"{year}s",
    }
    return longer.get(period, start.isoformat())
