import json
import subprocess
import sys
from multiprocessing.reduction import ForkingPickler
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.torch import load_file

from livestock_weight.tasks.shared_list import SharedList
from livestock_weight.training.batches import Steps

QUICK = "train.steps=30", "train.validations=2"


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


def torchrun(*words):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    words = [*launcher, "--nproc-per-node=2", "-m", "livestock_weight", "train", "export=false", *words]
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


def test_two_processes_take_the_steps_of_one(train, pen, tmp_path):
    """Without augmentation, a step depends only on which samples the processes have between them."""
    plain = *QUICK, "task.augment.noise=0", "task.augment.points=511"
    finished = torchrun("model=lwen_plus", f"data.root={pen}", *plain, f"output_dir={tmp_path / 'two'}")
    assert finished.returncode == 0, finished.stderr
    one, two = (
        load_file(run / "model.safetensors") for run in (train("lwen_plus", tmp_path / "one", *plain), tmp_path / "two")
    )
    assert (
        two["amplitudes"].numpy() == pytest.approx(one["amplitudes"].numpy(), abs=1e-3)
        and one["amplitudes"].std() > 0.02
    )
    assert finished.stdout.count("The run is in") == len(list(tmp_path.glob("two/tensorboard/*"))) == 1


def test_two_processes_validate_as_one_does_on_the_same_weights(command, pen, tmp_path):
    words = "model=cien_fast", "train.pretrained=false", "train.batch_size=8", "task.augment.crop=96", "train.steps=90"
    finished = torchrun(
        *words, "train.validations=1", "train.precision=fp32", f"data.root={pen}", f"output_dir={tmp_path / 'run'}"
    )
    assert finished.returncode == 0, finished.stderr
    alone = metrics(command("evaluate", run=tmp_path / "run", split="val", output_dir=tmp_path / "scores"))
    (together,) = metrics(tmp_path / "run")["history"]
    for key in ("mask_ap", "mask_ap50", "box_ap", "box_ap50"):
        assert together[key] == pytest.approx(alone[key], abs=0.01)
    assert alone["box_ap50"] > 1  # or zeros would agree


def test_each_sample_goes_to_one_process_once_an_epoch():
    shares = [Steps(SimpleNamespace(samples=24), 6, 0, rank, 2) for rank in (0, 1)]
    assert sorted(np.concatenate([share.samples(step) for share in shares for step in range(4)])) == list(range(24))


def test_a_worker_is_sent_a_handle_on_the_index_and_not_a_copy():
    rings = np.random.default_rng(0).random((200, 512, 2))
    shared = SharedList(rings)
    assert np.array_equal(shared[-1], rings[-1]) and np.array_equal(list(shared), rings)
    assert len(ForkingPickler.dumps(shared)) < rings.nbytes / 100


def test_workers_make_the_batches_that_the_trainer_would(train, tmp_path):
    runs = [
        train("lwen_plus", tmp_path / str(count), *QUICK, f"train.workers={count}", "export=false") for count in (0, 2)
    ]
    assert len({(run / "model.safetensors").read_bytes() for run in runs}) == 1
