"""Values that cannot be right. Each function gives one sentence for each that it finds."""

import datetime
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from livestock_weight.data.measurement_rows import Column
from livestock_weight.data.records import Frame
from livestock_weight.data.sheet_columns import find_header, is_summary, read_columns
from livestock_weight.data.tables import read_tables
from livestock_weight.data.values import cell_text, parse_quantity
from livestock_weight.geometry.contours import area

GUT_FILL = 0.08  # of weight, by which two weighings may differ at once
DAILY_SHARE, DAILY_KG = 0.08, 2.5  # an animal's change in a day is under both
FAR_SPREADS, FAR_FACTOR = 6.0, 1.5  # an outlier is beyond both
LEAST_VALUES = 8


def impossible_changes(weights: Iterable[tuple[str | None, datetime.date | None, float | None]]) -> Iterator[str]:
    """From each weighing's animal, date and kg."""
    by_animal = defaultdict(set)
    for animal, date, weight in weights:
        if animal and date and weight:
            by_animal[animal].add((date, weight))
    for animal, own in by_animal.items():
        for (start, first), (end, second) in itertools.pairwise(sorted(own)):
            days, change = (end - start).days, second - first
            allowed = GUT_FILL * first + days * min(DAILY_SHARE * first, DAILY_KG) * (1 if change > 0 else 0.1)
            if not days:
                yield f"Animal {animal!r} has two weights on {start}: {first:g} and {second:g} kg."
            elif abs(change) > allowed:
                yield (
                    f"Animal {animal!r} {'gains' if change > 0 else 'loses'} {abs(change):.1f} kg in {days} "
                    f"day{'s' * (days > 1)}: {first:g} kg on {start}, and {second:g} kg on {end}."
                )


def weights_unlike_outlines(frames: Sequence[Frame]) -> Iterator[str]:
    """A slipped decimal mark, pounds or a swapped id put an animal-day far off the others' law of area."""
    sizes = defaultdict(list)
    for frame in frames:
        for label in (label for label in frame.labels if label.weight_kg):
            who = f"Animal {label.animal_id!r}" if label.animal_id else f"An animal in {frame.file_name}"
            sizes[who, label.date, label.weight_kg or 0].append(area(label.outline) / (frame.width * frame.height))
    laws = np.array([np.median(own) ** 1.5 for own in sizes.values()])
    ratios = np.array([weight for _, _, weight in sizes]) / laws
    for (who, date, weight), law, far in zip(sizes, laws, _far_out(ratios), strict=True):
        if far:
            when, expected = f" on {date}" * bool(date), law * np.median(ratios)
            yield f"{who} weighs {weight:g} kg{when}, but its outline suggests about {expected:.0f}."


def odd_cells(path: Path) -> Iterator[str]:
    """In any column of a sheet's numbers. Weights are left to `impossible_changes` where rows are of several dates."""
    for table in read_tables(path, find_header):
        columns = read_columns(table)
        skipped = {index for role, index in columns.named.items() if role != "weight" or "date" in columns.named}
        names = [index for role, index in columns.named.items() if role in ("animal", "image")]
        rows = [
            (place, row)
            for place, row in table.rows
            if any(cell_text(cell) for index in names for cell in row[index : index + 1])
            and not any(map(is_summary, row[:2]))
        ]
        for index in (
            index for index, heading in enumerate(table.header) if cell_text(heading) and index not in skipped
        ):
            column = {place: row[index] for place, row in rows if index < len(row)}
            mark = Column(cell_text(table.header[index]), list(column.values())).mark
            quantities = ((place, parse_quantity(cell, mark)) for place, cell in column.items())
            cells = [(place, quantity[0]) for place, quantity in quantities if quantity and quantity[0] > 0]
            values = np.array([number for _, number in cells])
            for (place, number), far in zip(cells, _far_out(values), strict=True):
                if far:
                    heading, usual = cell_text(table.header[index]), np.median(values)
                    yield f"{place}: {heading!r} is {number:g}, where the usual is {usual:g}."


def _far_out(values: np.ndarray) -> np.ndarray:
    if len(values) < LEAST_VALUES or len(Counter(values.tolist())) < 3:  # two values are codes, such as a pen's number
        return np.zeros(len(values), bool)
    apart = np.abs(np.log(values / np.median(values)))
    return (apart > FAR_SPREADS * 1.4826 * np.median(apart)) & (apart > np.log(FAR_FACTOR))
