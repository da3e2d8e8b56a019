"""The run folder. It holds only JSON, YAML, safetensors and ONNX, and opening it does not import torch."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_origin

from livestock_weight.errors import UserError
from livestock_weight.files import copy_files, read_json, write_json

if TYPE_CHECKING:
    from torch import nn

FORMAT_VERSION = 1
CARD, CONFIG, METRICS = "run.json", "config.yaml", "metrics.json"
WEIGHTS, ONNX, RESUME = "model.safetensors", "model.onnx", "resume.safetensors"
HELD_OUT = "held_out.json"
SCORE_FILES = (
    METRICS,
    "predictions.csv",
    "figures/weights.png",
    "figures/kept.png",
    "figures/outlines-[0-9].jpg",
    "figures/backfat.png",
)
RUN_FILES = (CARD, CONFIG, WEIGHTS, ONNX, RESUME, HELD_OUT, "tensorboard/events.out.tfevents.*", *SCORE_FILES)
FOLD_FILES = tuple(f"fold-[0-9]*/{name}" for name in RUN_FILES)
# What each task's runs are called. One of regression is called after its target: "weight" or "backfat".
ROLES = {"segmentation": "contour", "keypoints": "keypoints", "regression": "weight", "parts": "parts"}
ROLES["tabular"] = "measurements"


def check_not_a_run(folder: Path) -> None:
    if (folder / CARD).exists() and (folder / WEIGHTS).exists():
        raise UserError(f"output_dir={folder} is a trained run, which this would spoil.", "Name another folder.")


@dataclass(frozen=True)
class Card:
    """What a run is: the contents of `run.json`."""

    name: str
    task: str
    model: dict[str, Any]  # the arguments of `build_model`
    profile: dict[str, Any]
    data: dict[str, Any]
    budget: str
    simulated: bool
    seen: dict[str, list[str]]  # the animals, days and images that it was trained on
    format_version: int = FORMAT_VERSION

    @property
    def role(self) -> str:
        return str(self.profile.get("target", "weight")) if self.task == "regression" else ROLES[self.task]

    def save(self, folder: Path) -> None:
        write_json(folder / CARD, asdict(self))


@dataclass(frozen=True)
class Run:
    folder: Path
    card: Card

    @classmethod
    def open(cls, folder: str | Path, role: str | None = None) -> "Run":
        """`role` is one of ROLES' values, where only one kind will do."""
        folder = Path(folder).expanduser()
        if not (folder / CARD).is_file():
            if (folder / "fold-0" / CARD).is_file():
                raise UserError(f"{folder} holds a run for each fold.", f"Name one, such as {folder / 'fold-0'}.")
            cause = f"has no {CARD}, so it is not a run folder" if folder.exists() else "does not exist"
            raise UserError(f"{folder} {cause}.", "Name a folder that `train` or `export` wrote.")
        content = read_json(folder / CARD)
        version = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(f"{folder} has format {version}, newer than this program.", "Upgrade livestock-weight.")
        kinds = {field.name: get_origin(field.type) or field.type for field in fields(Card)}
        sound = (
            version is not None
            and content.keys() == kinds.keys()
            and all(type(content[key]) is kinds[key] for key in kinds)
        )
        if not sound or content["task"] not in ROLES:
            raise UserError(f"{folder / CARD} is damaged.", "Restore it from a copy, or train again.")
        card = Card(**content)
        if role not in (None, card.role):
            raise UserError(
                f"{folder} is a {card.role} run ({card.name}), where a {role} run is needed.",
                "Name another run. The first lines of a run's config.yaml say which model it is.",
            )
        return cls(folder, card)

    @property
    def caveat(self) -> str | None:
        """Why the run may be of little use."""
        if (self.folder / CONFIG).exists() and not (self.folder / METRICS).exists():
            return f"{self.folder} has not finished training."
        return f"{self.folder} had the smoke budget, too short to learn much." if self.card.budget == "smoke" else None

    def load_model(self, device: str = "cpu") -> "nn.Module":
        import torch
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        from livestock_weight.models import build_model

        path = self.folder / WEIGHTS
        if not path.is_file():
            raise UserError(
                f"{path} is missing: this is an export, or its training has not reached a checkpoint.",
                "Name the run folder itself, or finish its training with resume=true.",
            )
        try:
            model = build_model(**self.card.model)
        except TypeError:
            raise UserError(f"{self.folder / CARD} describes no model of this program.", "Restore it.") from None
        try:
            model.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError):
            raise UserError(f"{path} is damaged, or from another model.", "Restore it from a copy.") from None
        return model.to(device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]


def copy_network(run: Run, folder: Path, profile: dict[str, Any]) -> None:
    """The same weights as a run with another profile."""
    copy_files(run.folder, folder, (WEIGHTS, ONNX))
    replace(run.card, profile=profile).save(folder)
