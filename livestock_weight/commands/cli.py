"""`livestock-weight VERB key=value`: Hydra builds the config, and a user's mistake ends in a few lines."""

import importlib
import io
import os
import sys
from pathlib import Path
from typing import Any

from livestock_weight.errors import UserError, one_line, printable, unknown

VERBS = {
    "check": "look for faults in a data set before training: data=coco data.root=FOLDER",
    "train": "train a model and score it: model=cien_fast data=coco data.root=FOLDER",
    "evaluate": "score a run: run=RUN [contour=RUN] [data=coco data.root=FOLDER]",
    "predict": "outline, track and weigh the animals in photos or video: contour=RUN [weight=RUN] source=PATH",
    "prepare": "turn raw video into a data set to label: source=PATH [contour=RUN] [data.weigh_sheet=FILE]",
    "calibrate": "adapt a weight run to another camera: run=RUN data=coco data.root=FOLDER [contour=RUN]",
    "reproduce": "train, score and write a paper's table and figures: table=cien_lwen/3 [data=lisap data.root=FOLDER]",
    "tune": "search a model's settings on validation data: model=cnn_vit [trials=20] [data=photos data.root=FOLDER]",
    "measure": "find and measure the cattle in 3D scans: source=PATH [weight=RUN]",
    "simulate": "write simulated data: [kind=video, aisle, sows, sides or pasture] output_dir=FOLDER",
    "export": "write a run as ONNX, for computers without torch: run=RUN",
    "benchmark": "time the models beside their references: [contour=RUN] [peer=JSON]",
}
HYDRA_FLAGS = (
    "help",
    "hydra-help",
    "version",
    "cfg",
    "resolve",
    "package",
    "info",
    "multirun",
    "config-dir",
    "shell-completion",
)


def main(verb: str | None = None) -> None:
    arguments = sys.argv[1:]
    if verb is None and arguments[:1] in ([], ["-h"], ["--help"]):
        listing = "\n".join(f"  {name:<10} {purpose}" for name, purpose in VERBS.items())
        print(f"Usage: livestock-weight VERB key=value ...\n\n{listing}\n\nVERB --help lists every key.")
        return
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal cannot show must not end the command
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        run(verb or arguments.pop(0), arguments)
    except UserError as error:
        sys.exit(f"Error: {printable(str(error))}")
    except BrokenPipeError:  # whoever was reading has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {printable(str(error))}\nCheck the path, its permissions and the free space.")
    except MemoryError:
        sys.exit("Error: The memory ran out.\nLower train.batch_size or task.input_size, or use smaller files.")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


def run(verb: str, arguments: list[str]) -> None:
    if verb not in VERBS:
        raise unknown("verb", verb, VERBS)
    for argument in arguments:
        if argument.startswith("--") and (key := argument[2:].partition("=")[0]) not in HYDRA_FLAGS:
            raise UserError(f"{argument} is not an option.", f"Write each setting as key=value: {key}=...")
    import hydra
    from hydra.errors import HydraException
    from omegaconf.errors import OmegaConfBaseException

    from livestock_weight.commands import config

    if verb in ("train", "tune"):
        arguments = config.with_default_model(arguments)
    mistakes: list[Exception | None] = []

    @hydra.main(str(config.FOLDER), verb, version_base="1.3")
    def program(composed: Any) -> None:
        mistakes.append(_job(verb, composed))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises errors, and does not print them its own way
    sweeping = bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))
    quoted, sweep = [config.quote_path(argument, verb, sweeping) for argument in arguments], None
    if sweeping:
        from livestock_weight.commands import sweeps

        sweep = sweeps.new_folder(verb).absolute()
        quoted = [each for each in quoted if each not in ("-m", "--multirun")]
        quoted = ["-m", *quoted, f"hydra.sweep.dir={config.quoted(str(sweep))}"]
    own, sys.argv[1:] = sys.argv[1:], quoted
    try:
        program()
        if sweep:
            sweeps.conclude(sweep)
        elif mistakes and mistakes[0]:
            raise mistakes[0]
    except (HydraException, OmegaConfBaseException) as error:
        raise config.explain(error, verb, arguments) from None
    finally:
        sys.argv[1:] = own


def _job(verb: str, composed: Any) -> Exception | None:
    """One run. A mistake is returned, because Hydra would add a preamble to it, and a sweep has to go on."""
    from hydra.core.hydra_config import HydraConfig
    from hydra.errors import HydraException
    from hydra.types import RunMode
    from omegaconf.errors import OmegaConfBaseException

    from livestock_weight.commands import config

    job, overrides = HydraConfig.get(), config.given_overrides()
    sweeping, metrics = job.mode == RunMode.MULTIRUN, None
    mistake: Exception | None = None
    try:
        checked = config.checked(composed, verb, overrides)
        if sweeping:
            checked["output_dir"] = str(Path(checked["output_dir"] or job.sweep.dir) / str(job.job.num))
        metrics = importlib.import_module(f"livestock_weight.commands.{verb}").run(checked)
    except (HydraException, OmegaConfBaseException) as error:
        mistake = config.explain(error, verb, overrides)
    except (UserError, OSError) as error:
        mistake = error
    if sweeping:
        from livestock_weight.commands import sweeps

        sweeps.record(Path(job.sweep.dir), job.job.num, overrides, metrics, one_line(mistake) if mistake else "")
    return mistake
