"""Point clouds and meshes to metres with z up."""

import io
import re
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from livestock_weight.data.images import list_files
from livestock_weight.data.point_lists import POINT_LIST_SUFFIXES, read_point_list
from livestock_weight.errors import UserError, unknown
from livestock_weight.extras import require_cattle

CLOUD_SUFFIXES = (".pcd", ".ply", ".las", ".laz", ".obj", ".stl", ".xyz")
MAX_POINTS = 50_000_000
MAX_BYTES = 3_000_000_000
MAX_PARSED_BYTES = 300_000_000  # of an OBJ, an STL or a text PLY with faces, which trimesh holds as Python objects
METRES_PER_UNIT = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
# The file's axes that become x, y and z. Each is a rotation, so left and right stay as they were.
UP_AXES = {"z": "x y z", "-z": "x -y -z", "y": "x -z y", "-y": "x z -y", "x": "y z x", "-x": "y -z -x"}
COARSEST_STEP_M, FARTHEST_M = 0.02, 1e11
_LAS_CHUNK, _MOST_ON_FACES = 1_000_000, 5_000_000  # points
_HEADER_BYTES = 65_536

Surface = tuple[np.ndarray, np.ndarray | None]  # points in the file's own number type, and triangles if it has any


def read_cloud(
    path: str | Path, units: str = "m", up: str = "z", spacing_m: float | None = None, from_above: bool = False
) -> np.ndarray:
    """(N, 3) float64 metres with z up, less any point that is not finite.

    A mesh gives its vertices and, with `spacing_m`, points about so far apart on its larger faces. `from_above`
    spaces them as a scanner overhead would, or the steep faces that a mesher hangs from flanks would widen a body.
    """
    check_frame(units, up)
    require_cattle()
    path = Path(path).expanduser()
    stored, faces = _read(path)
    points = to_metres(stored, units, up)
    if faces is not None and spacing_m:
        points = np.concatenate([points, _on_faces(points[faces], spacing_m, from_above)])
    return _checked(str(path), points, stored.dtype)


def as_cloud(points: np.ndarray, units: str = "m", up: str = "z") -> np.ndarray:
    """An array as `read_cloud` would give it."""
    check_frame(units, up)
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "fiu":
        raise UserError(f"The cloud has the shape {points.shape} and the type {points.dtype}.", "Give (N, 3) numbers.")
    return _checked("The cloud", to_metres(points, units, up), points.dtype)


def check_frame(units: str, up: str) -> None:
    if units not in METRES_PER_UNIT:
        raise unknown("units", units, METRES_PER_UNIT)
    if up not in UP_AXES:
        raise unknown("up axis", up, UP_AXES)


def to_metres(points: np.ndarray, units: str, up: str) -> np.ndarray:
    if (units, up) == ("m", "z"):
        return np.asarray(points, np.float64)
    axes = UP_AXES[up].split()
    scales = np.array([METRES_PER_UNIT[units] * (-1 if axis[0] == "-" else 1) for axis in axes])
    return points[:, ["xyz".index(axis[-1]) for axis in axes]] * scales


def find_clouds(source: str | Path) -> list[Path]:
    """The file, or the clouds in the folder and those below it."""
    source = Path(source).expanduser()
    paths = [path for path in list_files(source) if path == source or path.suffix.lower() in CLOUD_SUFFIXES]
    if not paths:
        raise UserError(f"{source} holds no scans.", f"These are read: {', '.join(CLOUD_SUFFIXES)}.")
    return paths


def _read(path: Path) -> Surface:
    readers: dict[str, Callable[[Path], Surface]] = {".pcd": _pcd, ".ply": _ply, ".las": _las, ".laz": _las}
    readers |= dict.fromkeys([".obj", ".stl"], _mesh)
    readers |= dict.fromkeys(POINT_LIST_SUFFIXES, _text)
    suffix = path.suffix.lower()
    if not path.is_file():
        raise UserError(f"{path} is not a file.", "Check the path.")
    if suffix not in readers:
        raise UserError(f"{path} is in a format that is not read.", f"Save it as one of {', '.join(CLOUD_SUFFIXES)}.")
    _check_size(path, limit=MAX_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            points, faces = readers[suffix](path)
    except (UserError, MemoryError, PermissionError):
        raise
    except Exception:  # the libraries let through whatever their parsers raise
        raise UserError(
            f"{path} is not a readable {suffix[1:].upper()} file.", "It may be cut short: copy or export it again."
        ) from None
    _check_size(path, len(points))
    return points, faces


def _text(path: Path) -> Surface:
    return read_point_list(path), None


def _pcd(path: Path) -> Surface:
    from pypcd4 import MetaData, PointCloud

    with path.open("rb") as file:
        header = re.match(rb"(?s).*?^DATA[^\n]*\n", file.read(_HEADER_BYTES), re.MULTILINE)
        assert header is not None
        lines = [line.strip() for line in header[0].decode("utf-8-sig", "replace").splitlines()]
        fields = next(line for line in lines if line.startswith("FIELDS")).split()[1:]
        # Versions before 0.7 differ only in what they may leave out, but pypcd4 refuses them.
        lines = [f"COUNT {'1 ' * len(fields)}", *(line for line in lines if not line.startswith("VERSION"))]
        about = MetaData.parse_header(lines)
        _check_size(path, about.points)
        if about.data == "ascii":  # pypcd4 would round survey coordinates to the declared 4 bytes
            file.seek(header.end())
            points = np.loadtxt(file, usecols=[sum(about.count[: fields.index(axis)]) for axis in "xyz"], ndmin=2)
        else:
            if not re.search(rb"VERSION 0?\.7", header[0]):
                file = io.BytesIO(about.compose_header().encode() + path.read_bytes()[header.end() :])  # type: ignore[assignment]
            file.seek(0)
            rows = PointCloud.from_fileobj(file).pc_data
            points = np.column_stack([rows[axis] for axis in "xyz"])
    if len(points) < about.points:
        raise EOFError
    return points, None


def _las(path: Path) -> Surface:
    import laspy

    with laspy.open(path) as file:
        _check_size(path, file.header.point_count)
        points, done = np.empty((file.header.point_count, 3)), 0
        for chunk in file.chunk_iterator(_LAS_CHUNK):
            for axis, values in enumerate((chunk.x, chunk.y, chunk.z)):
                points[done : done + len(chunk), axis] = values
            done += len(chunk)
    if done < len(points):
        raise EOFError
    return points, None


def _ply(path: Path) -> Surface:
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES).partition(b"end_header")[0]
    counts = {name: int(count) for name, count in re.findall(rb"(?m)^element (\w+) (\d+)", header)}
    _check_size(path, count := counts[b"vertex"])
    if b"format ascii" not in header:
        surface = _mesh(path)
    elif not counts.get(b"face") and next(iter(counts)) == b"vertex":  # trimesh would take ten times the memory
        names = re.findall(rb"(?m)^property \w+ (\w+)", header)
        columns, titles = [names.index(axis) for axis in (b"x", b"y", b"z")], header.count(b"\n") + 1
        surface = np.loadtxt(path, skiprows=titles, max_rows=count, usecols=columns, ndmin=2, encoding="latin-1"), None
    else:  # as with PCD, the text has more digits than its declared type
        _check_size(path, limit=MAX_PARSED_BYTES)
        wide = re.sub(rb"property float(32)? ", b"property double ", header)
        surface = _mesh(path, wide + path.read_bytes()[len(header) :])
    if len(surface[0]) < count:
        raise EOFError
    return surface


def _mesh(path: Path, content: bytes | None = None) -> Surface:
    from trimesh.exchange.load import mesh_loaders
    from trimesh.geometry import triangulate_quads

    kind = path.suffix.lower()[1:]
    _check_size(path, limit=MAX_BYTES if kind == "ply" else MAX_PARSED_BYTES)
    with io.BytesIO(content) if content else path.open("rb") as file:
        loaded = mesh_loaders[kind](file, file_type=kind, skip_materials=True, fix_texture=False, maintain_order=True)
    parts = [part for part in loaded.get("geometry", {"": loaded}).values() if "vertices" in part]
    if not parts:
        return np.empty((0, 3)), None
    starts = np.cumsum([0, *(len(part["vertices"]) for part in parts)])
    points = np.concatenate([part["vertices"][:, :3] for part in parts])
    triangles = [
        triangulate_quads(part["faces"]) + start
        for part, start in zip(parts, starts, strict=False)
        if part.get("faces") is not None and len(part["faces"])
    ]
    if not triangles:
        return points, None
    if kind == "ply":
        return points, triangles[0]
    # An STL repeats each vertex for every face, and an OBJ for every material.
    points, renumbered = np.unique(points, axis=0, return_inverse=True)
    return points, renumbered.ravel()[np.concatenate(triangles)]


def _on_faces(triangles: np.ndarray, spacing_m: float, from_above: bool) -> np.ndarray:
    sides = triangles[:, 1:] - triangles[:, :1]
    areas = np.nan_to_num(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1])[:, 2 * from_above :], axis=1), posinf=0) / 2
    counts = (areas / max(spacing_m**2, areas.sum() / _MOST_ON_FACES)).astype(int)
    face = np.repeat(np.arange(len(areas)), counts)
    shares = np.random.default_rng(0).dirichlet(np.ones(3), len(face))[:, 1:]
    return triangles[face, 0] + np.einsum("ns,nsd->nd", shares, sides[face])


def _check_size(path: Path, points: int = 0, limit: int = MAX_BYTES) -> None:
    if points > MAX_POINTS or path.stat().st_size > limit:
        raise UserError(
            f"{path} is over the limit of {MAX_POINTS:,} points and {limit // 10**6:,} MB.",
            "Cut it into tiles, and save them as LAZ.",
        )


def _checked(name: str, points: np.ndarray, stored: np.dtype) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        if len(points) and not max(points.max(), -points.min()) < FARTHEST_M:  # scanners mark a miss so, or as NaN
            points = points[(np.abs(points) < FARTHEST_M).all(1)]
    if not len(points):
        raise UserError(f"{name} holds no points.", "Export it again.")
    usual = np.abs(np.median(points[:: 1 + len(points) // 1000], axis=0)).max()
    if stored == np.float32 and (step := float(np.spacing(np.float32(usual)))) > COARSEST_STEP_M:
        raise UserError(
            f"{name} stores coordinates of about {usual:,.0f} m in 4 bytes, which rounded them to {step:.2f} m.",
            "Export it again as LAS or LAZ, or nearer to the origin. If it is not in metres, set units= (and up=).",
        )
    return points
