"""RFID and feeder logs: which animal was where, and when."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from livestock_weight.data.clips import Clip
from livestock_weight.data.dates import SPREADSHEET_EPOCH, day_text, parse_dates, split_moment
from livestock_weight.data.sheet_columns import header_name, roles_of
from livestock_weight.data.tables import Row, Table, read_tables
from livestock_weight.data.values import cell_text, parse_id
from livestock_weight.errors import UserError

_HEADERS = {
    "time": "(start|entry|visit|read)?(time|timestamp|datetime)(s|sec|seconds|utc)?|seconds|start|entry|t",
    "end": "((end|exit|stop|out|leave)(time)?|timeout)(s|sec|seconds)?",
    "duration": "(visit)?duration(s|sec|seconds)?",
    "date": "date|day",
    "x": "(position|pos)?x(px)?",
    "y": "(position|pos)?y(px)?",
    "zone": "(zone|antenna|reader|station|feeder|location)(id|no|name)?",
}
_SPREADSHEET_MOMENT = re.compile(r"[45][0-9]{4}([.,][0-9]+)?")  # days, from 2009 to 2064
EPOCH_SECONDS = 1e9  # a larger number is a Unix time, not a place in a video
LONGEST_VISIT_SECONDS = 3600

Time = float | datetime.time | datetime.datetime
Place = tuple[float, ...]  # x and y, or a zone's left, top, right and bottom; pixels, or shares of the frame


class Sighting(NamedTuple):
    seconds: float  # from its clip's start
    animal_id: str
    place: Place


@dataclass(frozen=True)
class IdentityLog:
    path: Path
    rows: list[tuple[Time, Time | datetime.timedelta, str, Place]]  # from; until, or for how long; who; where
    in_shares: bool
    repairs: Counter[str]

    def check(self, clips: Sequence[Clip]) -> None:
        if not all(clip.moving for clip in clips):
            raise UserError(f"{self.path} needs tracks to give its ids to.", "Give videos, or frames and track=true.")
        if any(clip.live for clip in clips):
            raise UserError(f"{self.path} is read once, so it cannot follow a stream.", "Record the stream to files.")
        if len(clips) > 1 and not all(isinstance(row[0], datetime.datetime) for row in self.rows):
            raise UserError(f"{self.path} has times without dates, but there are several videos.", "Add the dates.")
        for clip in clips:
            self._seconds(self.rows[0][0], clip)

    def sightings(self, clip: Clip) -> list[Sighting]:
        """From the clip's start on, in order. A visit gives one for each of its seconds."""
        found = []
        for first, last, animal, place in self.rows:
            start = self._seconds(first, clip)
            end = start + last.total_seconds() if isinstance(last, datetime.timedelta) else self._seconds(last, clip)
            ticks = range(int(min(max(end - start, 0), LONGEST_VISIT_SECONDS)) + 1) if end > -1 else ()
            found += [Sighting(start + tick, animal, place) for tick in ticks if start + tick > -1]
        return sorted(found)

    def _seconds(self, time: Time, clip: Clip) -> float:
        if isinstance(time, float):
            return time
        start = clip.start
        # A file's own start is in UTC, and a log without a time zone could be hours from that.
        if start is None or (start.tzinfo and not time.tzinfo):
            raise UserError(
                f"{self.path} has clock times, but it is not known what that clock read when {clip.name} began.",
                "Name the video or folder like pen_20220308_101500.mp4, or give start='2022-03-08 10:15:00'.",
            )
        if isinstance(time, datetime.time):
            time = datetime.datetime.combine(start.date(), time)
            if start.replace(tzinfo=None) - time.replace(tzinfo=None) > datetime.timedelta(hours=12):  # past midnight
                time += datetime.timedelta(days=1)
        if not (start.tzinfo and time.tzinfo):
            start, time = start.replace(tzinfo=None), time.replace(tzinfo=None)
        return (time - start).total_seconds()


def read_identity_log(
    path: str | Path, zones: Mapping[str, Sequence[float]] | None = None, date_order: str | None = None
) -> IdentityLog:
    path, repairs = Path(path).expanduser(), Counter[str]()
    tables = read_tables(path, _find_header)
    boxes = {_zone_key(name): _box(name, box) for name, box in (zones or {}).items()}
    cells = [each for table in tables for each in _cells(table, repairs)]
    if not cells:
        raise UserError(
            f"{path} has no rows under a header of time and id.", "Head its columns time, id, x, y or time, id, zone."
        )
    texts = {
        f"{day_text(each.get('date', ''))} {each[key]}".strip(): place
        for place, each in cells
        for key in ("time", "end")
        if each.get(key)
    }
    times = _times(texts, date_order)
    rows: list[tuple[Time, Time | datetime.timedelta, str, Place]] = []
    for place, each in cells:
        if (where := _place(each, boxes, place)) is None:
            repairs["log rows with no position, or in a zone that was not given, skipped"] += 1
            continue
        day = day_text(each.get("date", ""))
        first, last = (times[f"{day} {each.get(key) or each['time']}".strip()] for key in ("time", "end"))
        lasts = each.get("duration") and not each.get("end") and _duration(each["duration"], place)
        rows.append((first, lasts or last, parse_id(each["animal"]) or "", where))
    if not rows:
        zone = cells[0][1].get("zone") or "feeder"
        raise UserError(
            f"No row of {path} has a position, or a zone that is given.",
            f"Say where each zone in view is, as left, top, right, bottom: '+zones.{zone}=[0,0,200,150]'.",
        )
    return IdentityLog(path, rows, max(max(row[3]) for row in rows) <= 1, repairs)


def _columns(header: Row) -> dict[str, int]:
    named = {
        role: index
        for index, cell in reversed(list(enumerate(header)))
        for role, pattern in _HEADERS.items()
        if re.fullmatch(pattern, header_name(cell))
    }
    ids = [(rank, index) for index, cell in enumerate(header) for role, rank in roles_of(cell) if role == "animal"]
    return named | ({"animal": min(ids)[1]} if ids else {})


def _find_header(rows: list[Row]) -> int | None:
    return next((index for index, row in enumerate(rows) if {"time", "animal"} <= _columns(row).keys()), None)


def _cells(table: Table, repairs: Counter[str]) -> Iterator[tuple[str, dict[str, str]]]:
    columns = _columns(table.header)
    for place, row in table.rows:
        cells = {role: cell_text(row[index]) if index < len(row) else "" for role, index in columns.items()}
        if cells["time"] and cells["animal"] and row != table.header:
            if any(map(cell_text, row[len(table.header) :])):
                raise UserError(
                    f"{place} has more cells than the header.", "Use decimal points, or semicolons between cells."
                )
            yield place, cells
        elif any(cells.values()):
            repairs["log rows with no time or no id skipped"] += 1


def _times(places: dict[str, str], date_order: str | None) -> dict[str, Time]:
    parts = {text: split_moment(text) for text in places}
    dates = parse_dates({each[0]: places[text] for text, each in parts.items() if each and each[0]}, date_order)
    times: dict[str, Time] = {}
    if all(parts.values()) and not any(
        re.search(r":\d\d:\d\d", re.sub(r"[+-]\d\d:\d\d$", "", text)) for text in places
    ):
        text, place = next(iter(places.items()))
        raise UserError(
            f"{place}: the times, such as {text!r}, have no seconds, and animals move far in a minute.",
            "A spreadsheet drops them when it saves a CSV: use the reader's own file, or save it as XLSX.",
        )
    as_days = all(_SPREADSHEET_MOMENT.fullmatch(text) for text in places) and any(len(text) > 10 for text in places)
    for text, each in parts.items():
        if each:
            times[text] = datetime.datetime.combine(dates[each[0]], each[1]) if each[0] else each[1]
        elif as_days:
            seconds = round(86400 * float(text.replace(",", ".")), 2)
            times[text] = datetime.datetime.combine(SPREADSHEET_EPOCH, datetime.time()) + datetime.timedelta(
                seconds=seconds
            )
        elif (number := _number(text, places[text], "a time")) > EPOCH_SECONDS:
            if number > 10 * EPOCH_SECONDS:
                raise UserError(f"{places[text]}: {text!r} is not a time.", "Give Unix times in seconds.")
            times[text] = datetime.datetime.fromtimestamp(number, datetime.UTC).astimezone()
        else:
            times[text] = number
    return times


def _duration(text: str, place: str) -> datetime.timedelta:
    """Seconds, or minutes and seconds with or without hours."""
    seconds = sum(
        _number(part, place, "a duration") * 60**power for power, part in enumerate(text.split(":")[::-1][:3])
    )
    return datetime.timedelta(seconds=min(max(seconds, 0), LONGEST_VISIT_SECONDS))


def _place(cells: dict[str, str], boxes: dict[str, Place], place: str) -> Place | None:
    if cells.get("x") and cells.get("y"):
        return _number(cells["x"], place, "a position"), _number(cells["y"], place, "a position")
    if "zone" not in cells and "x" not in cells and len(boxes) == 1:  # a log of one reader
        return next(iter(boxes.values()))
    return boxes.get(_zone_key(cells.get("zone", "")))


def _zone_key(name: object) -> str:
    return re.sub(r"[\W_]", "", (parse_id(name) or "").casefold())


def _box(name: str, box: Sequence[float]) -> Place:
    numbers = isinstance(box, list | tuple) and len(box) == 4 and all(isinstance(each, int | float) for each in box)
    if not (numbers and box[0] < box[2] and box[1] < box[3]):
        raise UserError(f"The zone {name}={box} is not a box.", "Give [left,top,right,bottom], in pixels or shares.")
    return tuple(box)


def _number(text: str, place: str, what: str) -> float:
    if not re.fullmatch(r"[-+]?\d{1,18}([.,]\d+)?(e[-+]?\d\d?)?", text, re.ASCII | re.IGNORECASE):
        raise UserError(f"{place}: {text[:40]!r} is not {what}.", "Write a number, or for a time 2022-03-08 10:15:00.")
    return float(text.replace(",", "."))
