import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def test_the_wheel_trains_outside_the_checkout(tmp_path):
    def run(*words, **options):
        return subprocess.check_output(words, cwd=tmp_path, text=True, **options)

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", ".", REPOSITORY)
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", *tmp_path.glob("*.whl"))
    installed = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = "from livestock_weight.commands.config import FOLDER; print(FOLDER)"
    assert Path(run(sys.executable, "-c", where, **installed).strip()).is_relative_to(tmp_path)
    program = tmp_path / "site" / "bin" / "livestock-weight"
    assert "Mask AP" in run(program, "train", "model=cien", "budget=smoke", "train.steps=1", **installed)
    assert (tmp_path / "runs" / "cien" / "model.safetensors").is_file()


def test_help_lists_the_keys_without_importing_torch():
    command = [sys.executable, "-X", "importtime", REPOSITORY / "scripts" / "train.py", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "max_minutes" in finished.stdout and "hydra" in finished.stderr and "torch" not in finished.stderr
