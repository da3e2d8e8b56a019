"""How contour networks reach their outlines."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
import torch
from torch import Tensor

from livestock_weight.data.images import read_frame
from livestock_weight.data.network_input import to_input
from livestock_weight.data.records import Frame, Label
from livestock_weight.experiments.figures.canvas import Canvas, name_of, show, some_animals, trace
from livestock_weight.geometry.contours import resample
from livestock_weight.geometry.ordering import order_points
from livestock_weight.losses import assignment_distance, sinkhorn_divergence
from livestock_weight.training.run import Run

LOSSES = {"Sinkhorn": sinkhorn_divergence, "Kuhn-Munkres": assignment_distance}
STAGE_COLOURS = ("orange", "deepskyblue", "lime")


@torch.no_grad()
def stages_for(run: Run, animals: list[tuple[Frame, Label]]) -> list[list[np.ndarray]]:
    """For each animal, every stage's (N, 2) frame pixels, of the detection whose centre is nearest."""
    model, profile, found = run.load_model(), run.card.profile, []
    for frame, label in animals:
        image = to_input(read_frame(frame), profile["input_size"], profile["size_multiple"])
        scale = np.array([frame.width, frame.height]) / image.shape[1::-1]
        stages = [stage.numpy() * scale for stage in model(torch.from_numpy(image[None])).stages]
        nearest = np.hypot(*(stages[-1].mean(1) - resample(label.outline, 64).mean(0)).T).argmin()
        found.append([stage[nearest] for stage in stages])
    return found


def descend(loss: Callable[[Tensor, Tensor], Tensor], start: np.ndarray, target: np.ndarray) -> np.ndarray:
    """(steps, N, 2): where gradient descent on the loss alone takes the points."""
    goal, path = torch.tensor(target[None], dtype=torch.float32), [torch.tensor(start[None], dtype=torch.float32)]
    for _ in range(40):
        points = path[-1].requires_grad_()
        distance = loss(points, goal).sum()
        path.append((points - 0.15 * len(start) * distance * torch.autograd.grad(distance, points)[0]).detach())
    return torch.cat(path).detach().numpy()


def draw_paths(canvas: Canvas) -> None:
    outcomes = canvas.outcomes
    animal = some_animals(outcomes[0], 2)[-1]
    photo, label = read_frame(animal[0]), animal[1]
    paths = {f"Network: {name_of(each, outcomes)}": np.stack(stages_for(each.run, [animal])[0]) for each in outcomes}
    start = next(iter(paths.values()))[0]
    for name, loss in LOSSES.items():
        paths[f"Descent on the loss alone: {name}"] = descend(loss, start, resample(label.outline, len(start)))
    key = "Each point goes from orange to green; the label is dashed. The two descents share their start."
    with canvas.panels(outcomes, 1, len(paths), (3.6, 3.8), key) as grid:
        for axes, (title, path) in zip(grid[0], paths.items(), strict=True):
            show(axes, photo // 2, title, label.outline)
            trace(axes, label.outline, "white", "--", 0.7)
            axes.plot(path[..., 0], path[..., 1], color="deepskyblue", linewidth=0.6)
            _dots(axes, path[0], "orange")
            _dots(axes, path[-1], "lime")


def draw_evolution(canvas: Canvas) -> None:
    outcome = canvas.outcomes[0]
    animals = some_animals(outcome, 5)
    found = stages_for(outcome.run, animals)
    with canvas.panels([outcome], len(found[0]), len(animals), (2.4, 2.4), "The label is dashed.") as grid:
        for column, (frame, label), stages in zip(grid.T, animals, found, strict=True):
            for number, (axes, stage) in enumerate(zip(column, stages, strict=True)):
                show(axes, read_frame(frame), f"refinement {number}" if number else "initial", label.outline)
                trace(axes, label.outline, "white", "--", 0.7)
                _dots(axes, stage, STAGE_COLOURS[min(number, 2)])


def draw_outlines(canvas: Canvas) -> None:
    outcomes = canvas.outcomes
    animals = some_animals(outcomes[0], 3)
    with canvas.panels(outcomes, len(animals), len(outcomes), (2.4, 2.6), "The label is dashed.") as grid:
        for column, outcome in zip(grid.T, outcomes, strict=True):
            for axes, (frame, label), stages in zip(column, animals, stages_for(outcome.run, animals), strict=True):
                ring = order_points(stages[-1])
                ours, true = (shapely.make_valid(shapely.Polygon(each)) for each in (ring, label.outline))
                title = name_of(outcome, outcomes).replace(", ", "\n") if axes is column[0] else ""
                show(axes, read_frame(frame), title, label.outline)
                axes.set_xlabel(f"IoU {(ours & true).area / (ours | true).area:.3f}")
                trace(axes, label.outline, "white", "--", 0.7)
                trace(axes, ring, "lime")


def _dots(axes: Any, points: np.ndarray, colour: str) -> None:
    axes.scatter(*points.T, 4, colour, zorder=3)
