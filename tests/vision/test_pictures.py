import io

import numpy as np
import pytest
from PIL import Image

from scenebase.support.pictures import UnreadablePicture, open_picture, picture_size


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    file.seek(0)
    return file


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white(mode):
    image = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    image.putpixel((0, 0), (0, 0, 0, 255))
    shown = open_picture(saved(image.convert(mode), "PNG"))
    assert (shown.getpixel((0, 0)), shown.getpixel((4, 4))) == ((0, 0, 0), (255, 255, 255))


@pytest.mark.parametrize(
    ("dtype", "white", "format"),
    [("uint16", 65535, "PNG"), ("uint16", 4095, "TIFF"), ("float32", 1, "TIFF")],
)
def test_deep_greys_keep_their_shades(dtype, white, format):
    levels = (np.array([[0, 0.4, 1]]) * white).astype(dtype)
    shown = open_picture(saved(Image.fromarray(levels), format))
    assert np.asarray(shown)[0, :, 0].tolist() == [0, 102, 255]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_a_turned_picture_is_upright_and_has_its_shown_size(format):
    image = Image.new("RGB", (128, 64), "blue")
    image.paste("red", (0, 0, 64, 64))
    (exif := Image.Exif())[0x0112] = 6
    file = saved(image, format, exif=exif.tobytes())
    assert picture_size(file) == (64, 128)
    shown = open_picture(file, 32)
    assert shown.size == (16, 32) and not shown.info
    assert np.argmax(shown.getpixel((8, 4))) == 0 and np.argmax(shown.getpixel((8, 28))) == 2


def test_cmyk_is_shown_in_its_colours():
    shown = open_picture(saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"))
    assert np.allclose(shown.getpixel((4, 4)), (255, 0, 0), atol=3)


def test_what_cannot_be_opened_is_named(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)
    (tmp_path / "cut.jpg").write_bytes(saved(Image.fromarray(noise), "JPEG").read()[:900])
    (tmp_path / "text.png").write_text("not a picture")
    for name, problem in [
        ("cut.jpg", "damaged"),
        ("text.png", "no picture"),
        ("no.jpg", "missing"),
    ]:
        with pytest.raises(UnreadablePicture, match=f"{name} .*{problem}"):
            open_picture(tmp_path / name)
