from pathlib import Path
from typing import Any

from livestock_weight.errors import unknown
from livestock_weight.experiments.datasets import filling, simulate
from livestock_weight.extras import require_cattle
from livestock_weight.files import new_folder

KINDS = ("photos", "video", "aisle", "sows", "sides", "pasture")


def run(config: dict[str, Any]) -> None:
    if config["kind"] not in KINDS:
        raise unknown("kind", config["kind"], KINDS)
    folder, video = new_folder(config["output_dir"], Path("outputs/simulate")), config["video"]
    if config["kind"] == "pasture":
        require_cattle()
        simulate("pasture", folder, config["pasture"])
        print(f"Wrote a simulated scan. Measure it with: measure source={folder}")
        return
    if config["kind"] != "video":
        name, group = ("pen", "simulated") if config["kind"] == "photos" else (config["kind"], config["kind"])
        simulate(name, folder, config[name])
        print(f"Wrote simulated data. Train on it with: data={group} data.root={folder}")
        return
    from livestock_weight.experiments.filming import film_pen

    with filling(folder, "filming a pen", video["days"] * video["seconds"] * video["fps"]) as (partial, advance):
        film_pen(partial, config["pen"], **video, on_frame=advance)
    print(f"Wrote simulated videos. Weigh them with: source={folder / 'videos'} identities={folder / 'rfid.csv'}")
