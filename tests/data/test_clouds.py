import numpy as np
import pytest
import trimesh
from pypcd4 import Encoding, PointCloud

from livestock_weight import extras
from livestock_weight.data import clouds
from livestock_weight.data.clouds import UP_AXES, as_cloud, find_clouds, read_cloud
from livestock_weight.errors import UserError
from livestock_weight.simulate.pasture import SURVEY_ORIGIN, write_laz

SURVEY = (np.random.default_rng(0).uniform(0, 9, (60, 3)) + SURVEY_ORIGIN).round(3)
LINES = "".join(f"{x:.3f} {y:.3f} {z:.3f}\n" for x, y, z in SURVEY)
PLY = "ply\nformat {0} 1.0\nelement vertex 60\nproperty {1} x\nproperty {1} y\nproperty {1} z\nend_header\n"
PCD = "VERSION .5\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 60\nPOINTS 60\nDATA ascii\n"


def write_pcd(path, kind=np.float64, encoding=Encoding.BINARY):
    PointCloud.from_points(SURVEY, tuple("xyz"), [kind] * 3).save(path, encoding)


WRITERS = {
    "a.las": lambda path: write_laz(path, SURVEY),
    "a.LAZ": lambda path: write_laz(path, SURVEY),
    "binary.pcd": write_pcd,
    "packed.pcd": lambda path: write_pcd(path, encoding=Encoding.BINARY_COMPRESSED),
    "text.pcd": lambda path: path.write_text(PCD + LINES),
    "text.ply": lambda path: path.write_text(PLY.format("ascii", "float") + LINES),
    "binary.ply": lambda path: path.write_bytes(
        PLY.format("binary_little_endian", "double").encode() + SURVEY.tobytes()
    ),
    "a.obj": lambda path: path.write_text("".join(f"v {line}\n" for line in LINES.splitlines())),
    "a.xyz": lambda path: path.write_text(LINES),
}


@pytest.mark.parametrize("name", WRITERS)
def test_survey_coordinates_keep_their_millimetres(name, tmp_path):
    WRITERS[name](tmp_path / name)
    np.testing.assert_allclose(read_cloud(tmp_path / name), SURVEY, rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", [name for name in WRITERS if not name.endswith(("obj", "xyz"))])
def test_a_file_that_was_cut_short_is_refused(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: -path.stat().st_size // 3])
    with pytest.raises(UserError, match="not a readable"):
        read_cloud(path)


def test_survey_coordinates_in_four_bytes_are_refused(tmp_path):
    write_pcd(tmp_path / "a.pcd", np.float32)
    with pytest.raises(UserError, match=r"rounded them to 0\.25 m"):
        read_cloud(tmp_path / "a.pcd")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFlight 3\r\n\r\nX;Y;Z\r\n1,5;2;3\r\n;;\r\n4;5,25;6\r\n",
        "N,X,Y,Z\n1,1.5,2,3\n2,4,5.25,6\n",
        "//X,Y,Z,R\n1.5,2,3,255\n4, 5.25, 6,255\n",
        "2\n1,5\t2\t3\n\n4   5,25 6\nnan nan nan\n",
        "id,Northing (m),Easting (m),Elevation (m)\nP1,2,1.5,3\nP2,5.25,4,6\n",
    ],
)
def test_point_lists_as_people_save_them(text, tmp_path):
    (tmp_path / "a.xyz").write_text(text, "utf-8")
    assert read_cloud(tmp_path / "a.xyz").tolist() == [[1.5, 2, 3], [4, 5.25, 6]]


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "a.xyz").write_text("x y z\n1 2 3\n\n4 five 6\n7 8 9\n")
    with pytest.raises(UserError, match="line 4: '4 five 6'"):
        read_cloud(tmp_path / "a.xyz")


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply"])
def test_a_coarse_mesh_gets_points_on_its_faces(suffix, tmp_path):
    trimesh.creation.box([1, 1, 1]).export(path := tmp_path / f"box.{suffix}")
    assert len(read_cloud(path)) == 8
    points = read_cloud(path, spacing_m=0.05)
    assert len(points) == pytest.approx(6 / 0.05**2, rel=0.02)
    np.testing.assert_allclose(np.abs(points).max(1), 0.5)


def test_from_above_upright_faces_get_no_points(tmp_path):
    trimesh.creation.box().export(tmp_path / "box.stl")
    points = read_cloud(tmp_path / "box.stl", spacing_m=0.1, from_above=True)
    assert len(points) > 150 and np.allclose(np.abs(points[:, 2]), 0.5)


@pytest.mark.parametrize("up", UP_AXES)
def test_each_up_axis_is_a_rotation_that_puts_it_on_top(up):
    turned = as_cloud(np.eye(3), "cm", up) * 100
    assert np.linalg.det(turned) == pytest.approx(1)
    assert turned["xyz".index(up[-1]), 2] == pytest.approx(-1 if up[0] == "-" else 1)


@pytest.mark.parametrize("name", WRITERS)
def test_too_many_points_are_refused(name, tmp_path, monkeypatch):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(clouds, "MAX_POINTS", 59)
    with pytest.raises(UserError, match="over the limit"):
        read_cloud(tmp_path / name)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "laspy" else name)
    with pytest.raises(UserError, match=r"(?s)laspy.*livestock-weight\[cattle\]"):
        read_cloud("a.las")


def test_other_programs_files(shared_data):
    read = {path.name: read_cloud(path) for path in find_clouds(shared_data / "cloud-formats")}
    assert len(read) == 18
    np.testing.assert_array_equal(read["simple.las"], read["simple.laz"])
    np.testing.assert_allclose(read["bunny.pcd"], read["bun0.pcd"], atol=1e-6)
    np.testing.assert_allclose(read["fuze.ply"], read["fuze_ascii.ply"], atol=1e-6)
    assert read["points_agisoft.xyz"][0].tolist() == [665187.522077, 5648349.895035, 241.767693]
