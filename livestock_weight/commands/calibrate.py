from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from livestock_weight.data.groups import keep_labels
from livestock_weight.data.leaks import merged, seen_in, unseen_images
from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError
from livestock_weight.experiments.datasets import locate, open_dataset
from livestock_weight.experiments.training import held_out_frames
from livestock_weight.files import choose_folder, remove
from livestock_weight.inference.calibration import fit_camera, from_geometry, measure_residuals
from livestock_weight.inference.evaluation import Outlines, match_outlines
from livestock_weight.inference.held_out import contour_key, save_weights
from livestock_weight.inference.intervals import Intervals, Residual
from livestock_weight.inference.runtimes import load_outliner, load_scale
from livestock_weight.tasks.weighing import Scale
from livestock_weight.training.run import RUN_FILES, Run, copy_network


def run(config: dict[str, Any]) -> None:
    if (config["run"] is None) == (config["weight"] is None):
        raise UserError("calibrate needs run=...", "Name the weight run to adapt, once.")
    trained = Run.open(config["run"] or config["weight"], "weight")
    contour = config["contour"] and Run.open(config["contour"], "contour")
    folder = choose_folder(config["output_dir"], Path("runs") / f"{trained.card.name}-calibrated", config["overwrite"])
    if folder.resolve() in (trained.folder.resolve(), contour and contour.folder.resolve()):
        raise UserError(f"output_dir={folder} is a run that this reads.", "Name another folder.")
    scale, card, residuals = load_scale(trained, device=config["device"]), trained.card, list[Residual]()
    if config["data"]["format"] or config["data"]["root"]:
        data = locate(config["data"] | {"format": config["data"]["format"] or "coco"})
        frames = open_dataset(data, weighed=True, split="all").splits["all"]
        frames = _first_animals([_with_ids(frame) for frame in frames], config["animals"])
        scale, residuals = fit_camera(scale, frames, _outlines(contour, frames, config["device"]))
        card = replace(card, data=data, seen=merged(seen_in(frames), card.seen))
    elif any(config["camera"].values()) or any(config["trained_camera"].values()):
        scale = _from_keys(scale, config)
    elif contour and "camera" not in scale.profile:
        frames = held_out_frames(open_dataset(card.data, weighed=True, split=None), card.seen)
        frames = unseen_images(contour.card.seen, frames)
        residuals = measure_residuals(scale, frames, _outlines(contour, frames, config["device"]))
    else:
        raise UserError(
            "calibrate needs weighed animals, or both cameras' heights.",
            "Give data=coco data.root=FOLDER, or trained_camera.height_m=... camera.height_m=...",
        )
    remove(folder, RUN_FILES)
    save_weights(folder, [], {contour_key(contour): residuals} if residuals else {})
    copy_network(replace(trained, card=card), folder, scale.profile)
    _report(scale, residuals, contour, folder)


def _from_keys(scale: Scale, config: dict[str, Any]) -> Scale:
    old, new = dict(config["trained_camera"]), dict(config["camera"])
    if None in (old["height_m"], new["height_m"]) or (old["fov_deg"] is None) != (new["fov_deg"] is None):
        raise UserError(
            "Both cameras need height_m, and either both or neither fov_deg.",
            "Give trained_camera.height_m=... camera.height_m=...; without angles, the lens is taken to be the same.",
        )
    for camera in (old, new):
        camera["fov_deg"] = camera["fov_deg"] or 60
    size = new["frame_size"] or scale.profile["frame_size"]
    if len(size) != 2 or not all(isinstance(side, int) and side > 0 for side in size):
        raise UserError(f"camera.frame_size={size} is not a size.", "Give [width,height] in pixels.")
    return from_geometry(scale, size, old, new, config["back_height_m"])


def _outlines(contour: Run | None, frames: list[Frame], device: str) -> Outlines | None:
    return match_outlines(load_outliner(contour, device=device), frames) if contour else None


def _with_ids(frame: Frame) -> Frame:
    """Outlines of one weight count as one animal where they have no id."""
    return replace(
        frame, labels=tuple(replace(each, animal_id=each.animal_id or f"{each.weight_kg} kg") for each in frame.labels)
    )


def _first_animals(frames: list[Frame], count: int | None) -> list[Frame]:
    if count == 0:
        raise UserError("animals=0 is out of range.", "Give 1 or more.")
    ids = sorted(
        {label.animal_id or "" for frame in frames for label in frame.labels}, key=lambda name: (len(name), name)
    )
    chosen = set(ids[:count])
    return keep_labels(frames, lambda label: label.animal_id in chosen)


def _report(scale: Scale, residuals: list[Residual], contour: Run | None, folder: Path) -> None:
    if camera := scale.profile.get("camera"):
        zoom = camera["zoom"] * camera["homography"][0][0]
        print(f"Animals look {1 / zoom:.3f} times as large as to the trained camera.")
    intervals = Intervals.calibrate(residuals)
    if intervals.animals > 1:
        error = 100 * np.mean([abs(np.expm1(each.log_ratio)) for each in residuals])
        print(f"On {intervals.animals} animals, each left out of the fit, the error is {error:.1f}% a frame.")
    lack = "heights and lenses do not say how large the errors are" if camera and not residuals else intervals.lack
    lack = lack or ("" if contour else "they have to be measured on the outlines of a contour=RUN")
    print(f"There will be no intervals: {lack}." if lack else "Intervals hold with that contour run.")
    print(f"The run is in {folder}. Give it as weight=.")
