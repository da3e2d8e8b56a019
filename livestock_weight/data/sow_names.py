"""Which sow a photo shows, from its folder or from the start of its name."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from livestock_weight.errors import UserError

Words = tuple[str, ...]

_DATE = re.compile(r"(?<!\d)20\d\d([-_.]?)(0[1-9]|1[0-2])\1[0-3]\d([-_t ]?\d\d([-_.:]?\d\d){2})?(?!\d)")
_DAY_FIRST = re.compile(r"(?<!\d)[0-3]?\d([-_.])[0-3]?\d\1(19|20)\d\d(?!\d)")
_DATE_FOLDERS = re.compile(r"(?<![^/])20\d\d/[01]?\d/[0-3]?\d/")
_CARD_FOLDER = re.compile(r"\d{3}[A-Z_][A-Z_\d]{4}")  # such as 100CANON
_MANY = 5  # ids, which chance would hardly match
_SOW = {"sow", "gilt", "pig", "animal", "id", "tag", "sau", "cerda", "母猪"}
# What cameras and people call files and folders that are no one sow's.
_GENERIC = re.compile(
    "img|image|dsc[nf]?|pxl|gopr|vid|video|photo|picture|pic|frame|cam|camera|rgb|colou?r|top|whatsapp|dcim|data|"
    "day|week|barn|pen|room|batch|early|mid|late|train(ing)?|val|valid|validation|test(ing)?|sow|gilt|pig|"
    "(image|photo|picture|frame|video)s|sows|(mon|tues|wednes|thurs|fri|satur|sun)day|session|morning|evening"
)


def match_sows(names: Sequence[str], ids: Collection[str]) -> list[str | None]:
    """For each relative path, the one of a sheet's ids that it names.

    All photos carry the id in the same place, or `sow_9/003.jpg` could be taken for sow 3.
    """
    known = {_key(_words(each)): each for each in ids}
    exact = {each.casefold(): each for each in ids}

    @functools.cache
    def find(text: str) -> str | None:
        words = _words(_undated(text.casefold(), " "))
        starts = [0, *(index + 1 for index, word in enumerate(words) if word in _SOW)][::-1]
        keys = (_key(words[start:end]) for start in starts for end in range(len(words), start, -1))
        return exact.get(text.casefold()) or next((known[key] for key in keys if key in known), None)

    paths = _paths(names)
    ways = [
        [find(path.parts[depth]) if depth < len(path.parts) - 1 else None for path in paths]
        for depth in range(max(len(path.parts) for path in paths) - 1)
    ]
    numbers, by_name = [path.stem for path in paths if path.stem.isdecimal()], [find(path.stem) for path in paths]
    if not (any(map(any, ways)) and len(set(numbers)) < len(numbers)):  # those are the numbers of frames
        ways.append(by_name)
    best = max(ways, key=lambda found: sum(map(bool, found)) * _distinct(found))
    if (
        2 * len(numbers) > len(paths)
        and _distinct(by_name) >= _MANY
        and not any(names_a_sow(p.parent.name) for p in paths)
    ):
        in_doubt = (
            2 * sum(map(bool, best)) < len(paths) if best is by_name else _distinct(by_name) > 2 * _distinct(best)
        )
        if in_doubt:
            raise UserError(
                f"In names such as {names[0]}, the number could be the sow's or the photo's.",
                "Name each sow's folder or photos like sow_12, or give the sheet a column of file names.",
            )
    return best


def _distinct(found: Sequence[str | None]) -> int:
    return len(set(found) - {None})


def guess_sows(names: Sequence[str]) -> list[str | None]:
    """With no sheet to go by: the folder, unless it holds photos whose names start with different ids."""
    paths = _paths(names)
    folders, prefixes = [_folder_id(path) for path in paths], [_prefix_id(path.stem) for path in paths]
    inside = defaultdict(set)
    for folder, prefix in zip(folders, prefixes, strict=True):
        inside[folder].add(prefix)
    return [
        folder if folder and (len(inside[folder] - {None}) < 2 or names_a_sow(folder)) else prefix
        for folder, prefix in zip(folders, prefixes, strict=True)
    ]


def names_a_sow(text: str) -> bool:
    """As `sow_12` does."""
    words = _words(text)
    return len(words) > 1 and words[0] in _SOW and any(map(str.isdecimal, words))


def _folder_id(path: PurePosixPath) -> str | None:
    folders = [_undated(part) for part in reversed(path.parts[:-1])]
    return next(filter(names_a_sow, folders), None) or next(filter(_is_id, folders), None)


def _prefix_id(stem: str) -> str | None:
    """Of `12_003`, `sow12 (3)` and `sow_12`, but not of `IMG_0003` or `003`."""
    stem = _undated(stem)
    if named := re.search(rf"(?i)(?<![^\W_])({'|'.join(_SOW)})[-_ ]?[a-z]?\d+", stem):
        return named[0]
    numbered = re.fullmatch(r"(?i)(.*?[^\W_])[-_ (]+(?:[a-z]+[-_ ]?)?\d+\)?", stem)
    return numbered[1] if numbered and _is_id(numbered[1]) else None


def _is_id(text: str) -> bool:
    words = _words(text)
    return bool(words) and (names_a_sow(text) or not (_GENERIC.fullmatch(words[0]) or _CARD_FOLDER.fullmatch(text)))


def _paths(names: Sequence[str]) -> list[PurePosixPath]:
    return [PurePosixPath(_DATE_FOLDERS.sub("", name)) for name in names]


def _undated(text: str, gap: str = "") -> str:
    return _DAY_FIRST.sub(gap, _DATE.sub(gap, text)).strip("-_ .")


def _words(text: str) -> Words:
    return tuple(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()))


def _key(words: Words) -> Words:
    """The same for `Sow 012` and `12`."""
    kept = words[1:] if len(words) > 1 and words[0] in _SOW else words
    return tuple(word.lstrip("0") for word in kept)
