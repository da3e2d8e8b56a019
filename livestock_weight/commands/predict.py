import mimetypes
from pathlib import Path
from typing import Any

from livestock_weight.data.images import list_images
from livestock_weight.errors import UserError
from livestock_weight.files import choose_folder
from livestock_weight.inference.weigher import Weigher
from livestock_weight.reports.predictions import is_result, predict_images
from livestock_weight.training.run import Run

PROBLEMS_SHOWN = 3


def run(config: dict[str, Any]) -> None:
    source = Path(config["source"]).expanduser()
    others: list[Path] = []
    paths = list_images(source, others.append)
    if not is_result(source / "any"):
        paths = [path for path in paths if not is_result(path)]
    if not paths:
        raise UserError(f"{source} holds no images but earlier results.", "Give a folder of photos.")
    folder = choose_folder(config["output_dir"], Path("outputs/predict"), config["overwrite"])
    weigher = Weigher.load(**{key: config[key] for key in ("contour", "weight", "min_score", "runtime", "device")})
    outcome = predict_images(weigher, paths, source if source.is_dir() else source.parent, folder, config["overlays"])
    if outcome.images:
        print(f"Images: {outcome.images}. Animals: {outcome.animals}. The results are in {folder}")
    if media := [path for path in others if str(mimetypes.guess_type(path)[0]).startswith(("image/", "video/"))]:
        print(f"Files passed over: {len(media)}, such as {media[0]}. Save them as JPEG or PNG images.")
    for key in ("contour", "weight"):
        if config[key] and (caveat := Run.open(config[key]).caveat):
            print(caveat)
    if outcome.animals and weigher.simulated:
        print("The weight model learned from simulated pigs, so its weights hold for the simulated pen only.")
    if outcome.out_of_range and weigher.weight_range:
        low, high = weigher.weight_range
        print(
            f"{outcome.out_of_range} weights lie outside the {low:.0f} to {high:.0f} kg that the model was trained on."
        )
    if outcome.problems:
        shown = "\n".join(outcome.problems[:PROBLEMS_SHOWN])
        raise UserError(
            shown, f"{len(outcome.problems)} of {len(paths)} images were left out." if len(paths) > 1 else ""
        )
