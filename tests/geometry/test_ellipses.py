import numpy as np
import pytest
from scipy.special import ellipe

from livestock_weight.geometry.ellipses import fit_ellipse


def arc(rng, a, b, share, count=400):
    """Points spread evenly along a share of the perimeter, turned and moved at random."""
    angles = np.linspace(0, 2 * np.pi, 2001) + rng.uniform(0, 2 * np.pi)
    ring = a * np.cos(angles) + 1j * b * np.sin(angles)
    lengths = np.append(0, np.abs(np.diff(ring)).cumsum())
    points = np.interp(np.linspace(0, share * lengths[-1], count), lengths, ring) * np.exp(2j * np.pi * rng.random())
    return np.column_stack([points.real, points.imag]) + rng.normal(0, 5, 2)


def test_a_clean_arc_gives_its_ellipse_exactly():
    points = arc(np.random.default_rng(0), 0.33, 0.2, 0.6)
    ellipse = fit_ellipse(points)
    assert ellipse.radii == pytest.approx([0.33, 0.2], rel=1e-4)
    assert ellipse.perimeter == pytest.approx(4 * 0.33 * ellipe(1 - (0.2 / 0.33) ** 2), rel=1e-4)
    assert ellipse.closed(points) == pytest.approx(0.6, abs=0.002)
    outside = ellipse.centre + ellipse.axes * (1 + 0.01 / ellipse.radii[:, None])
    assert ellipse.distances(outside) == pytest.approx([0.01, 0.01])


def test_girth_and_width_are_within_two_percent_from_any_noisy_sixty_percent():
    rng = np.random.default_rng(1)
    for _ in range(100):
        a = rng.uniform(0.25, 0.4)
        b = a * rng.uniform(0.6, 0.85)
        noise = np.where(rng.random((400, 1)) < 0.03, 0.1, 0.003)
        ellipse = fit_ellipse(arc(rng, a, b, 0.6) + rng.normal(0, noise, (400, 2)))
        assert ellipse.perimeter == pytest.approx(4 * a * ellipe(1 - (b / a) ** 2), rel=0.02)
        assert ellipse.radii[1] == pytest.approx(b, rel=0.02)


@pytest.mark.parametrize("points", [np.zeros((50, 2)), np.eye(2), np.linspace([0, 0], [1, 2], 50)])
def test_a_point_or_a_line_is_no_ellipse(points):
    assert fit_ellipse(points) is None
