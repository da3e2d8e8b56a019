"""Images to outlines."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from livestock_weight.data.augment_crops import Cropper, CropSettings
from livestock_weight.data.images import read_frame
from livestock_weight.data.records import Dataset, Frame
from livestock_weight.data.sampling import evenly
from livestock_weight.errors import UserError, unknown
from livestock_weight.geometry.contours import area
from livestock_weight.losses import (
    assignment_distance,
    boundary_distance,
    cyclic_distance,
    focal_loss,
    sinkhorn_divergence,
)
from livestock_weight.models.layers.truth import Truth
from livestock_weight.tasks.base import Batch, Spread, Validation
from livestock_weight.tasks.centre_targets import EXTRA_TARGETS, WHOLE, centre_targets
from livestock_weight.tasks.decoding import MIN_SCORE, SCORING_MIN_SCORE, Animal, Outliner
from livestock_weight.tasks.drawing import draw_animals
from livestock_weight.tasks.mask_scores import score_found
from livestock_weight.tasks.networks import ContourNetwork, OnTorch
from livestock_weight.tasks.shared_list import SharedList

CONTOUR_LOSSES = ("sinkhorn", "geomloss", "kuhn_munkres", "ordered")
HEAT_MAPS = ("round", "shaped")
CROP_FILL = 0.8  # of a crop's side, the most that a long animal may take


class Segmentation:
    merit = "mask_ap"

    def __init__(
        self,
        dataset: Dataset,
        model: Any,
        *,
        input_size: int,
        augment: dict[str, Any],
        outlines_a_view: int | None,
        validation_frames: int | None,
        heat_map: str = "round",
        contour_loss: str = "ordered",
        least_shown: float = WHOLE,
    ) -> None:
        """A model that has a `losses` method is scored by that, and not by `contour_loss`.

        An animal that a view cuts is learned if `least_shown` of its outline is left.
        """
        for kind, name, choices in (("contour_loss", contour_loss, CONTOUR_LOSSES), ("heat_map", heat_map, HEAT_MAPS)):
            if name not in choices:
                raise unknown(f"task.{kind}", name, choices)
        frames, settings = dataset.splits["train"], CropSettings(**augment)
        multiple = model.size_multiple
        if settings.crop is not None and settings.crop % multiple:
            raise UserError(
                f"task.augment.crop={settings.crop} does not suit this model.", f"Use a multiple of {multiple}."
            )
        input_size = _fit_input(frames, input_size, settings.crop, multiple)
        self.cropper = Cropper(SharedList(frames), input_size, multiple, settings)
        self.shaped, self.outlines_a_view, self.least_shown = heat_map == "shaped", outlines_a_view, least_shown
        self.distance: Callable[[Tensor, Tensor], Tensor] = sinkhorn_divergence
        if contour_loss in ("geomloss", "kuhn_munkres"):
            self.distance = geomloss_divergence() if contour_loss == "geomloss" else assignment_distance
        self.extra_targets = getattr(model, "extra_targets", ())
        self.held_out = SharedList(evenly(dataset.splits["val"], validation_frames))
        self.samples = len(frames)
        self.profile = outline_profile(model, input_size, contour_loss)

    def names(self, indices: np.ndarray) -> list[str]:
        return [self.cropper.frames[index].file_name for index in indices]

    def batch(self, indices: np.ndarray, random: np.random.Generator) -> Batch:
        views = [self.cropper.view(index, random) for index in indices]
        targets = [centre_targets(view, self.shaped, self.outlines_a_view, random, self.least_shown) for view in views]
        cells = [(image, *cell) for image, target in enumerate(targets) for cell in target.cells]
        ignored = [(image, *box) for image, target in enumerate(targets) for box in target.ignored]
        outlines = np.concatenate([target.outlines for target in targets])
        perimeters = np.linalg.norm(outlines - np.roll(outlines, 1, 1), axis=2).sum(1)
        arrays = {
            "images": np.stack([view.image for view in views]),
            "heat": np.stack([target.heat for target in targets]),
            "counted": np.stack([target.counted for target in targets]),
            "cells": np.array(cells, np.int64).reshape(-1, 3),
            "outlines": outlines,
            "ignored": np.array(ignored, np.float32).reshape(-1, 5),
            # A mean boundary error of this many pixels misplaces as much area as the animal has.
            "thickness": np.maximum(area(outlines) / (perimeters + 1e-6), 1).astype(np.float32),
        }
        for name in self.extra_targets:
            arrays[name] = np.concatenate(list(map(EXTRA_TARGETS[name], views, targets)))
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def losses(self, model: Any, batch: Batch) -> dict[str, Tensor]:
        if hasattr(model, "losses"):
            return model.losses(
                batch["images"], Truth(**{name: batch[name] for name in Truth._fields if name in batch})
            )
        outlines = batch["outlines"]
        found = model(batch["images"], batch["cells"] if len(outlines) else batch["cells"].new_zeros(1, 3))
        with torch.autocast(outlines.device.type, enabled=False):
            losses = {"heat": focal_loss(found.heat, batch["heat"], batch["counted"])}
            if found.regions is not None:
                losses["regions"] = F.binary_cross_entropy_with_logits(found.regions, batch["regions"] / 255)
            if not len(outlines):
                return losses
            if not self.profile["ordered"]:
                each = self.distance(torch.cat(found.stages), outlines.repeat(len(found.stages), 1, 1))
                stages = list(each.view(len(found.stages), -1))
            else:
                stages = [_ordered_error(stage, outlines) / batch["thickness"] for stage in found.stages[1:]]
                stages.insert(0, cyclic_distance(found.stages[0], outlines) / batch["thickness"])
            losses |= {"initial": stages[0].mean(), "fine": stages[-1].mean()}
            if len(stages) > 2:
                losses["coarse"] = torch.stack(stages[1:-1]).mean()
            if found.quality is not None:
                misplaced = boundary_distance(found.stages[-1].detach(), outlines) / batch["thickness"]
                losses["quality"] = F.binary_cross_entropy_with_logits(found.quality, (-1.5 * misplaced).exp())
        return losses

    def finish(self, model: nn.Module) -> None:
        """The loop leaves nothing to fit."""

    def validate(self, model: nn.Module, spread: Spread) -> Validation:
        return self.judge(*self.find_held_out(model, spread))

    def find_held_out(self, model: nn.Module, spread: Spread) -> tuple[list[Frame], list[list[Animal]]]:
        outliner, frames = Outliner(OnTorch(ContourNetwork(model)), self.profile), list(self.held_out)
        return frames, spread(lambda frame: outliner([read_frame(frame)], SCORING_MIN_SCORE)[0], frames)

    def judge(self, frames: list[Frame], found: list[list[Animal]]) -> Validation:
        metrics = score_found(frames, found, self.profile)
        picture = draw_animals(read_frame(frames[0]), [each for each in found[0] if each.score >= MIN_SCORE])
        return Validation(metrics[self.merit], metrics, picture)


def outline_profile(model: Any, input_size: int, contour_loss: str = "ordered") -> dict[str, Any]:
    return {"input_size": input_size, "size_multiple": model.size_multiple, "ordered": contour_loss == "ordered"}


def _ordered_error(contours: Tensor, outlines: Tensor) -> Tensor:
    """Distance to the boundary is what IoU feels; a little of the cyclic match keeps points spread and in order."""
    return boundary_distance(contours, outlines) + 0.2 * cyclic_distance(contours, outlines)


def geomloss_divergence() -> Callable[[Tensor, Tensor], Tensor]:
    try:
        from geomloss import SamplesLoss
    except ImportError:
        raise UserError("geomloss is not installed.", "Install it with: pip install geomloss") from None
    return SamplesLoss("sinkhorn", p=1, blur=0.05, scaling=0.5, backend="tensorized")


def _fit_input(frames: Sequence[Frame], input_size: int, crop: int | None, multiple: int) -> int:
    """The input's long side, lowered where animals would otherwise be too long to learn from crops."""
    lengths = [
        np.hypot(*np.ptp(label.outline, axis=0)) / max(frame.width, frame.height)
        for frame in evenly(frames, 1000)
        for label in frame.labels
        if not label.crowd
    ]
    if not lengths:
        raise UserError("The training split has no outlined animal.", "Check data.root and its label files.")
    largest = input_size if crop is None else min(input_size, CROP_FILL * crop / np.percentile(lengths, 80))
    return max(round(largest / multiple), 2) * multiple
