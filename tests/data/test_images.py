import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from livestock_weight.data.images import image_size, list_images, read_frame, read_image
from livestock_weight.data.records import Frame
from livestock_weight.errors import UserError

NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), dtype=np.uint8)


def save_turned(path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(NOISE).save(path, exif=exif)
    return path


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("RGB", "png"), ("L", "png"), ("LA", "png"), ("RGBA", "png"), ("P", "png"), ("CMYK", "jpg"), ("CMYK", "tif")],
)
def test_every_mode_gives_rgb(tmp_path, mode, suffix):
    path = tmp_path / f"猪 é,[1].{suffix}"
    picture = Image.new("RGB", (16, 8), (204, 102, 51)).convert(mode)
    picture.save(path)
    image = read_image(path)
    assert image.dtype == np.uint8 and image.flags.c_contiguous and image.flags.writeable
    np.testing.assert_allclose(image, np.array(picture.convert("RGB")), atol=3)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bits_are_scaled_not_clipped(tmp_path, suffix):
    Image.fromarray(NOISE[..., 0].astype(np.uint16) * 257).save(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(read_image(tmp_path / f"a.{suffix}"), NOISE[..., [0, 0, 0]])


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_agrees_with_pillow(tmp_path, suffix, orientation):
    path = save_turned(tmp_path / f"a.{suffix}", orientation)
    with path.open("rb") as file:
        upright = ImageOps.exif_transpose(Image.open(file))
    np.testing.assert_allclose(read_image(path), np.array(upright), atol=3)
    assert image_size(path) == upright.size


@pytest.mark.parametrize("suffix", ["jpg", "png", "bmp", "webp", "tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_truncated_file_is_named(tmp_path, suffix, kept):
    path = tmp_path / f"cut.{suffix}"
    Image.fromarray(NOISE).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(UserError, match=f"cut.{suffix} cannot be read"):
        read_image(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"gone\.png does not exist"):
        read_image(tmp_path / "gone.png")


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_the_pixel_limit_is_applied_to_the_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("L", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(UserError, match="80 megapixels"):
        read_image(path)


def test_a_frame_is_brought_to_its_labels_size_or_refused(tmp_path):
    path = save_turned(tmp_path / "a.png", 6)
    np.testing.assert_array_equal(read_frame(Frame(path, "a", 48, 64)), np.rot90(NOISE, -1))
    np.testing.assert_array_equal(read_frame(Frame(path, "a", 64, 48)), NOISE)
    assert read_frame(Frame(path, "a", 25, 33)).shape == (33, 25, 3)
    with pytest.raises(UserError, match="is 48x64, but its labels were drawn on 60x64"):
        read_frame(Frame(path, "a", 60, 64))


def test_listing(tmp_path):
    root = tmp_path / ".cache"
    for name in ["b.JPG", "a/c.png", "._b.jpg", ".thumbs/d.jpg", "notes.txt", "e.png/f.txt"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    assert list_images(root) == [root / "a/c.png", root / "b.JPG"]
    assert list_images(root / "b.JPG") == [root / "b.JPG"]
    with pytest.raises(UserError, match="holds no images"):
        list_images(root / "e.png")
    with pytest.raises(UserError, match="does not exist"):
        list_images(root / "gone")


def test_importing_is_light():
    code = "import sys, livestock_weight.data.images; assert not {'torch', 'scipy', 'shapely'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
