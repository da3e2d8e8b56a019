"""What weight networks look at."""

from typing import Any

import cv2
import numpy as np
import torch

from livestock_weight.data.images import read_frame
from livestock_weight.experiments.figures.canvas import Canvas, show, some_animals, trace
from livestock_weight.experiments.measuring import Outcome
from livestock_weight.tasks.weighing import scale_inputs

LEAST_CELLS = 9  # down a Grad-CAM map
LINKS_SHOWN = 40


def shown_to(outcome: Outcome) -> np.ndarray:
    """The picture of one held-out animal that an image network gets in its line's view."""
    frame, label = some_animals(outcome, 2)[-1]
    sizes, photos = np.array([[frame.width, frame.height]]), [read_frame(frame)]
    return next(scale_inputs(outcome.run.card.profile, [label.outline], sizes, photos, outcome.entry.view))[0][0]


def draw_grad_cam(canvas: Canvas) -> None:
    outcomes = [each for each in canvas.first_block if each.run.card.profile["input_shape"]]
    runs = {each.run.folder: each.run for each in outcomes}
    views = list(dict.fromkeys(each.entry.view for each in outcomes))
    key = f"Red raises the predicted weight. The animal weighs {some_animals(outcomes[0], 2)[-1][1].weight_kg:.1f} kg."
    with canvas.panels(outcomes, len(runs), len(views), (2.3, 2.0), key) as grid:
        for row, run in zip(grid, runs.values(), strict=True):
            model = run.load_model()
            row[0].set_ylabel(f"{run.card.name}, {run.card.profile['input']}")
            for outcome in (each for each in outcomes if each.run.folder == run.folder):
                axes, picture = row[views.index(outcome.entry.view)], shown_to(outcome)
                heat, weight = grad_cam(model, picture, min(run.card.profile["input_shape"]))
                show(axes, picture, f"{outcome.entry.view}: {weight:.4g} kg")
                axes.imshow(heat, "jet", alpha=0.45, extent=(0, heat.shape[1], heat.shape[0], 0))


def grad_cam(model: Any, picture: np.ndarray, short_side: int) -> tuple[np.ndarray, float]:
    """The map of Selvaraju et al. (2017), at the deepest stage that still shows where, and the predicted weight."""
    stages = model.backbone.feature_info.info
    stage = [each for each in stages if each is stages[0] or short_side / each["reduction"] >= LEAST_CELLS][-1]
    seen: list[torch.Tensor] = []
    # A MobileNet's stage is a list of blocks that its pyramid steps through, so the last one is hooked.
    layer = model.backbone.get_submodule(stage["module"])
    with (layer[-1] if isinstance(layer, torch.nn.Sequential) else layer).register_forward_hook(
        lambda _, __, output: seen.append(output)
    ):
        weight = model(torch.from_numpy(picture[None]))[0]
    (gradient,) = torch.autograd.grad(weight, seen[0])
    heat = (gradient.mean((2, 3), keepdim=True) * seen[0]).sum(1)[0].relu().detach().numpy()
    return cv2.resize(heat, picture.shape[1::-1]), weight.item()


@torch.no_grad()
def draw_attention(canvas: Canvas) -> None:
    outcome = canvas.outcomes[0]
    model: Any = outcome.run.load_model()
    animals, columns = some_animals(outcome, 2), -(-model.heads // 2)
    key = "On labelled outlines. Colour is the attention that a point gets, where 1 is an even share; lines go from "
    key += "points to the one that they attend to most."
    with canvas.panels([outcome], 2 * len(animals), columns, (2.8, 2.3), key) as grid:
        for (frame, label), block in zip(animals, grid.reshape(len(animals), -1), strict=True):
            inputs = next(
                scale_inputs(outcome.run.card.profile, [label.outline], np.array([[frame.width, frame.height]]))
            )
            points, shares = (each[0].numpy() for each in model.attention(*map(torch.from_numpy, inputs)))
            for head, (axes, share) in enumerate(zip(block, shares, strict=False), 1):
                trace(axes, points, "silver")
                for start in range(0, len(points), -(-len(points) // LINKS_SHOWN)):
                    axes.plot(*points[[start, share[start].argmax()]].T, color="grey", linewidth=0.3)
                axes.figure.colorbar(axes.scatter(*points.T, 10, share.sum(0), cmap="plasma", zorder=3), shrink=0.8)
                axes.set(title=f"{label.weight_kg:.0f} kg, head {head}", aspect="equal", xticks=[], yticks=[])
                axes.invert_yaxis()
