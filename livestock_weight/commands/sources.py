"""The keys with which `predict` and `prepare` name what was filmed."""

import datetime
import mimetypes
from pathlib import Path
from typing import Any

from livestock_weight.data.clips import Clip, find_clips
from livestock_weight.data.dates import parse_moment
from livestock_weight.data.identity_logs import IdentityLog, read_identity_log
from livestock_weight.errors import UserError
from livestock_weight.reports.predictions import is_result

PROBLEMS_SHOWN = 3


def open_source(config: dict[str, Any], **options: Any) -> tuple[list[Clip], IdentityLog | None]:
    source, others = str(config["source"]), list[Path]()
    inside_results = is_result(Path(source).expanduser() / "any")
    start: datetime.datetime | None = config["start"] and parse_moment(
        str(config["start"]), "start=", config["date_order"]
    )
    clips = find_clips(
        source,
        config["track"],
        config["fps"],
        start,
        wanted=lambda path: inside_results or not is_result(path),
        on_other=others.append,
        **options,
    )
    if media := [path for path in others if str(mimetypes.guess_type(path)[0]).startswith(("image/", "video/"))]:
        print(f"Files passed over: {len(media)}, such as {media[0]}. Save them as JPEG, PNG or MP4.")
    log = config["identities"] and read_identity_log(config["identities"], config["zones"], config["date_order"])
    return clips, log


def raise_problems(problems: list[str], done: int, listing: str) -> None:
    if problems:
        kept = f"Files with a fault: {len(problems)} (see {listing}). The other {done} frames are kept."
        raise UserError("\n".join(sorted(problems)[:PROBLEMS_SHOWN]), kept if done else "")
