"""Dates as people type them."""

import datetime
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress

from livestock_weight.errors import UserError

DATE_ORDERS = ("day_first", "month_first")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:end]: index + 1 for index, name in enumerate(_MONTHS.split()) for end in (3, 4, None)}
_TIME = r"(?:(?:t|,? )\d{1,2}:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|[+-][\d:]+))?)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME)
    for form in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?" + _YEAR,
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})[.,]?[-/ ]?" + _YEAR,
        r"(?P<month>[a-z]{3,9})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ]" + _YEAR,
    )
]
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* ")
_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?:\d{6})?(?!\d)")
_MOMENT_IN_NAME = re.compile(r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)[-_T ]?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?!\d)")
_MOMENT = re.compile(r"(?:(.*?)(?:t|,? ))??(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d(?::?\d\d)?)?")
_SPREADSHEET_DAY = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")  # 1982 to 2091
SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def check_date_order(order: str | None, key: str = "date_order") -> None:
    if order not in (None, *DATE_ORDERS):
        raise UserError(f"{key} cannot be {order!r}.", f"Use {' or '.join(DATE_ORDERS)}.")


def day_text(text: str) -> str:
    """Without the midnight that a spreadsheet adds to a date."""
    return text.partition(" 00:00:00")[0]


def looks_like_date(text: str) -> bool:
    return _fields(text) is not None


def parse_dates(places: Mapping[str, str], order: str | None) -> dict[str, datetime.date]:
    """The date of each text in `places`, which maps it to where it stands.

    The texts are read together, because one 26/07/2021 settles what 03/09/2021 means.
    """
    check_date_order(order)
    readings = {text: _readings(text) for text in places}
    for text, options in readings.items():
        if not options:
            raise UserError(f"{places[text]}: {text!r} is not a date.", "Write dates like 2022-03-28.")
    orders = [order] if order else list(DATE_ORDERS)
    for text, options in readings.items():
        orders = [candidate for candidate in orders if candidate in options]
        if not orders:
            expected = f"data.date_order={order}" if order else "the dates before it"
            raise UserError(
                f"{places[text]}: the order of day and month in {text!r} disagrees with {expected}.",
                "Write dates like 2022-03-28, or all in the order that data.date_order gives.",
            )
    for text, options in readings.items():
        if options[orders[0]] != options[orders[-1]]:
            raise UserError(
                f"{places[text]}: {text!r} could be {options[orders[0]]} or {options[orders[-1]]}.",
                "Set data.date_order=day_first or month_first; for predict and prepare, the key is date_order.",
            )
    return {text: options[orders[0]] for text, options in readings.items()}


def date_in_name(name: str) -> datetime.date | None:
    """The first year-month-day in a file name, such as `cam1_2022_03_08_17.png` or `20220308.png`."""
    dates = (_date(match[1], match[3], match[4]) for match in _IN_NAME.finditer(name))
    return next(filter(None, dates), None)


def moment_in_name(name: str) -> datetime.datetime | None:
    """As recorders name their files: `pen_20220308_101500.mp4` or `2022-03-08 10.15.00.mp4`."""
    for match in _MOMENT_IN_NAME.finditer(name):
        with suppress(ValueError):
            return datetime.datetime.strptime("".join(match.groups()), "%Y%m%d%H%M%S")
    return None


def split_moment(text: str) -> tuple[str, datetime.time] | None:
    """The date as text, which may be empty, and the time of day; or None if the text does not end in one."""
    if not (match := _MOMENT.fullmatch(" ".join(text[:100].lower().split()))):
        return None
    date, hour, minute, second, half, zone = match.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    try:
        return date, datetime.time.fromisoformat(f"{hours:02d}:{minute}{second}{'Z' if zone in ('z', 'utc') else zone}")
    except ValueError:
        return None


def parse_moment(text: str, place: str, order: str | None) -> datetime.datetime:
    if not (parts := split_moment(text)) or not parts[0]:
        raise UserError(f"{place}{text} is not a date and time.", "Write it like 2022-03-08 10:15:00.")
    return datetime.datetime.combine(parse_dates({parts[0]: place}, order)[parts[0]], parts[1])


def _fields(text: str) -> dict[str, str] | None:
    text = _WEEKDAY.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()))
    return next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), None)


def _readings(text: str) -> dict[str, datetime.date]:
    """The date under each order in which the text is one."""
    if serial := _SPREADSHEET_DAY.fullmatch(text):
        return dict.fromkeys(DATE_ORDERS, SPREADSHEET_EPOCH + datetime.timedelta(int(serial[1])))
    fields = _fields(text)
    if fields is None:
        return {}
    if "first" in fields:
        year, first, second = fields["year"], fields["first"], fields["second"]
        dates = [_date(year, second, first), _date(year, first, second)]
    else:
        dates = [_date(fields["year"], fields["month"], fields["day"])] * 2
    return {order: date for order, date in zip(DATE_ORDERS, dates, strict=True) if date}


def _date(year: str, month: str, day: str) -> datetime.date | None:
    try:
        return datetime.date(int(year) + 2000 * (len(year) == 2), _MONTH_NUMBERS.get(month) or int(month), int(day))
    except ValueError:
        return None
