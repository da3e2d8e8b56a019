"""The scores and pictures of a run that finds animals."""

from pathlib import Path
from typing import Any

from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.errors import UserError
from livestock_weight.files import remove
from livestock_weight.inference.evaluation import outline_frames
from livestock_weight.reports.pictures import save_picture
from livestock_weight.reports.summary import caption
from livestock_weight.tasks.decoding import MIN_SCORE, SCORING_MIN_SCORE, Outliner
from livestock_weight.tasks.drawing import draw_animals
from livestock_weight.tasks.mask_scores import score_found
from livestock_weight.training.run import SCORE_FILES

PICTURES = 4


def score_outlines(
    outliner: Outliner, dataset: Dataset, frames: list[Frame], metrics: dict[str, Any], folder: Path
) -> dict[str, Any]:
    names = tuple(outliner.profile.get("keypoints", dataset.keypoint_names))
    if dataset.keypoint_names not in ((), names):
        raise UserError(
            f"The labels' keypoints are {', '.join(dataset.keypoint_names)}, and the run's {', '.join(names)}.",
            "Give labels with the run's keypoints, in its order.",
        )
    found = list(outline_frames(outliner, frames, SCORING_MIN_SCORE))
    metrics = metrics | score_found(frames, found, outliner.profile)
    remove(folder, SCORE_FILES)
    for number, index in enumerate(range(0, len(frames), -(-len(frames) // PICTURES)), 1):
        animals = [animal for animal in found[index] if animal.score >= MIN_SCORE]
        picture = draw_animals(read_frame(frames[index]), animals, caption(metrics))
        save_picture(folder / "figures" / f"outlines-{number}.jpg", picture)
    return metrics
