"""Seeded inputs and untrained models to time."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn

from livestock_weight.data.images import list_images, read_image
from livestock_weight.geometry.contours import resample
from livestock_weight.inference.export import export_run
from livestock_weight.models import CIEN, build_model
from livestock_weight.reports.pictures import save_picture
from livestock_weight.simulate import writer
from livestock_weight.simulate.aisle import KEYPOINTS
from livestock_weight.tasks.regression import input_profile
from livestock_weight.tasks.rejection import familiar_range
from livestock_weight.tasks.segmentation import outline_profile
from livestock_weight.training.checkpoints import save_tensors
from livestock_weight.training.run import WEIGHTS, Card, Run

ANIMALS = 10
SMALL = {"pen": {"groups": 4, "days": 3, "frames_per_day": 3}, "aisle": {"pigs": 9, "drives": 1}, "sows": {"sows": 24}}


def bent_bodies(count: int, seed: int = 0, noise: float = 0.0, points: int = 128) -> np.ndarray:
    """(count, points, 2) pig-sized, bent outlines in a 768x576 frame, with `noise` pixels of jitter."""
    random, angle = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 256, endpoint=False)
    bodies = []
    for _ in range(count):
        length, bend, heading = random.uniform(70, 150), random.uniform(-0.4, 0.4), random.uniform(0, 2 * np.pi)
        along, across = np.cos(angle), np.sin(angle) * (0.3 + 0.05 * np.cos(angle))
        ring = length * (along + 1j * (across + bend * along**2)) * np.exp(1j * heading)
        bodies.append(resample(np.stack([ring.real, ring.imag], 1) + random.uniform([200, 170], [570, 400]), points))
    return (np.stack(bodies) + random.normal(0, noise, (count, points, 2))).astype(np.float32)


def untrained(architecture: str, input_size: int = 768, **arguments: Any) -> nn.Module:
    """CIEN is made to give outlines of a pig's size, because the cost of its sparse heads and ordering follows that."""
    torch.manual_seed(0)
    model = build_model(architecture, **arguments).eval()
    if isinstance(model, CIEN):
        body = torch.from_numpy(bent_bodies(1, noise=1)[0]) * input_size / 768
        model.offsets.get_parameter("2.bias").data = (body - body.mean(0)).flatten() / 40
    return model


@dataclass
class StandIns:
    """Runs and photos, written to a scratch folder on first use."""

    recipes: dict[str, dict[str, Any]]
    folder: Path

    @property
    def contour_models(self) -> list[str]:
        return [name for name, recipe in self.recipes.items() if recipe["task"]["kind"] == "segmentation"]

    def simulated(self, name: str) -> Path:
        """A little of that simulator's data."""
        if not (folder := self.folder / name).exists():
            folder.mkdir()
            writer(name)(folder, **SMALL[name])
        return folder

    def photo(self, width: int, height: int) -> Path:
        path = self.folder / f"{width}x{height}.jpg"
        if not path.exists():
            save_picture(path, cv2.resize(read_image(list_images(self.simulated("pen"))[0]), (width, height)))
        return path

    def run(self, name: str, animals: int = ANIMALS) -> Run:
        """At `min_score=0`, a contour model gives just this many outlines."""
        folder, task = self.folder / f"{name}-{animals}", self.recipes[name]["task"]
        if not folder.exists():
            arguments = {key: value for key, value in self.recipes[name]["model"].items() if key != "name"}
            if task["kind"] in ("segmentation", "keypoints"):
                arguments["max_animals"] = animals
                model = untrained(**arguments, input_size=task["input_size"])
                profile = outline_profile(model, task["input_size"], task.get("contour_loss", "ordered"))
                profile |= {"keypoints": list(KEYPOINTS)} if task["kind"] == "keypoints" else {}
            else:
                model = untrained(**arguments)
                kind = "photo" if task.get("input") == "auto" else task.get("input", "outline")
                profile = input_profile(
                    (768, 576), kind, task.get("input_size"), self.recipes[name]["data"].get("crop")
                )
                profile["familiar"] = familiar_range(bent_bodies(50))
            save_tensors(folder / WEIGHTS, model.state_dict())
            export_run(Run(folder, Card(name, task["kind"], arguments, profile, {}, "untrained", True, {})), folder)
        return Run.open(folder)
