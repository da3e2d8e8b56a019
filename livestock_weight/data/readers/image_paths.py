"""Find the image that a label file names, wherever the labelling tool thought it was."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from livestock_weight.data.images import IMAGE_SUFFIXES, list_files
from livestock_weight.errors import UserError


class ImageFinder:
    """Looks in `folders`, then anywhere under `root` but in folders named in `other_splits` (lower case)."""

    def __init__(self, root: Path, folders: Sequence[Path], other_splits: set[str], repairs: Counter[str]) -> None:
        self.root = root
        self.folders = [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
        self.other_splits = other_splits
        self.repairs = repairs
        self.names: dict[Path, list[str]] = {}

    def find(self, file_name: str) -> Path:
        spelled = file_name.replace("\\", "/")
        path = self._in_folders(spelled) or self._by_base_name(spelled)
        # Or penA/1.jpg, if lost, would take the pixels of penB/1.jpg.
        name, earlier = _folded(spelled), self.names.setdefault(path, _folded(spelled))
        if _shared_tail(name, earlier) < min(len(name), len(earlier)):
            raise UserError(
                f"{file_name!r} and {'/'.join(earlier)!r} both lead to {path}.",
                "Keep the images in the folders that the label file names.",
            )
        return path

    def _in_folders(self, spelled: str) -> Path | None:
        try:
            return next((path for folder in self.folders if (path := folder / spelled).is_file()), None)
        except OSError:  # a name that is too long, or another user's folder
            return None

    def _by_base_name(self, spelled: str) -> Path:
        name = _folded(spelled.replace("?d=", ""))  # as Label Studio names a local file
        if not name or name[-1] not in self._index:
            name = _folded(unquote(spelled).replace("?d=", ""))  # Label Studio writes URLs
        barred = self.other_splits.difference(name)
        ranks = {
            path: (_shared_tail(name, parts), -self._folder_rank(path))
            for path, parts in (self._index.get(name[-1], ()) if name else ())
            if barred.isdisjoint(parts[:-1])
        }
        if not ranks:
            raise UserError(
                f"The image {spelled!r} is missing.", f"Put it in {self.folders[0]}, or remove it from the label file."
            )
        highest = max(ranks.values())
        best, *rivals = (path for path, rank in ranks.items() if rank == highest)
        if rivals:
            raise UserError(f"{spelled!r} could be {best} or {rivals[0]}.", "Name its folder in file_name.")
        self.repairs["images found elsewhere than their file_name says"] += 1
        return best

    def _folder_rank(self, path: Path) -> int:
        inside = (rank for rank, folder in enumerate(self.folders) if path.is_relative_to(folder))
        return next(inside, len(self.folders))

    @cached_property
    def _index(self) -> dict[str, list[tuple[Path, list[str]]]]:
        index = defaultdict(list)
        for path in (path for path in list_files(self.root) if path.suffix.lower() in IMAGE_SUFFIXES):
            parts = _folded(path.relative_to(self.root).as_posix())
            index[parts[-1]].append((path, parts))
        return index


def _folded(name: str) -> list[str]:
    """Path parts as Windows and macOS compare them."""
    return [part for part in unicodedata.normalize("NFC", name).casefold().split("/") if part not in ("", ".", "..")]


def _shared_tail(first: list[str], second: list[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
