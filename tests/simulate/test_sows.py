import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from livestock_weight.simulate.sows import random_sow, write_sows


@pytest.mark.parametrize("noise_mm", [0.3, 0.8])
def test_shape_explains_backfat_but_for_the_stated_noise(noise_mm):
    random = np.random.default_rng(0)
    sows = [random_sow(stage, noise_mm, random) for stage in ("early", "mid") * 500]
    shapes = np.log([[*sow.body.sections()[0][::3], sow.body.length_m] for sow in sows])
    backfat = np.array([sow.backfat_mm for sow in sows])
    left = LinearRegression().fit(shapes, backfat).predict(shapes) - backfat
    assert left.std() == pytest.approx(noise_mm, rel=0.1) and backfat.std() == pytest.approx(2.15, rel=0.1)


def test_a_seed_gives_the_same_files(tmp_path):
    contents = []
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        (root := tmp_path / name).mkdir()
        write_sows(root, sows=3, frames_per_sow=1, width=64, seed=seed)
        contents.append([path.read_bytes() for path in sorted(root.rglob("*.*"))])
    assert contents[0] == contents[1] and not set(contents[0]) & set(contents[2]) and len(contents[0]) == 5
