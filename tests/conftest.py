import shutil
import sys
from pathlib import Path

import pytest

from livestock_weight.commands import cli
from livestock_weight.simulate.aisle import write_aisle
from livestock_weight.simulate.pen import write_pen

REPOSITORY = Path(__file__).resolve().parents[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, so that it is made once."""
    for item in items:
        for name in {"contour_run", "workplace_of_tables"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(name))


@pytest.fixture(scope="session")
def workplace_of_tables(tmp_path_factory):
    """Where `reproduce` finds the runs that an earlier test trained."""
    yield (folder := tmp_path_factory.mktemp("tables"))
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def shared_data():
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """Runs the command line in this process: `command("train", "model=cien", output_dir=folder)`."""
    workplace = tmp_path_factory.mktemp("workplace")

    def run(*words, **keys):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(workplace)
            patch.setattr(sys, "argv", ["livestock-weight", *words, *(f"{key}={value}" for key, value in keys.items())])
            cli.main()
        return keys.get("output_dir")

    return run


@pytest.fixture(scope="session")
def pen(tmp_path_factory):
    root = tmp_path_factory.mktemp("pen")
    write_pen(root, groups=7, days=6, frames_per_day=3, width=256)
    return root


@pytest.fixture(scope="session")
def aisle(tmp_path_factory):
    root = tmp_path_factory.mktemp("aisle")
    write_aisle(root, pigs=9, drives=2, frames_a_drive=4, width=224)
    return root


@pytest.fixture(scope="session")
def train(command, pen):
    def run(model, folder, *words):
        return command(
            "train", f"model={model}", f"data.root={pen}", "train.pretrained=false", *words, output_dir=folder
        )

    return run


@pytest.fixture(scope="session")
def contour_run(train, tmp_path_factory):
    """Trained for just long enough to find most pigs."""
    quick = "train.steps=250", "train.batch_size=8", "task.augment.crop=96", "train.validations=1"
    return train("cien_fast", tmp_path_factory.mktemp("contour"), *quick)


@pytest.fixture(scope="session")
def weight_run(train, tmp_path_factory):
    return train("lwen_plus", tmp_path_factory.mktemp("weight"), "train.steps=200")
