import shutil

import pytest

from scenebase.vision.photo import Models
from tests.samples import EXAMPLES

NAMES = ("astronaut", "cat", "coffee", "photographer", "rocket")


@pytest.fixture(scope="session")
def models():
    return Models()


@pytest.fixture(scope="session")
def _readings():
    return {}


@pytest.fixture(autouse=True)
def _each_photo_is_read_once(monkeypatch, _readings):
    """The real models run, but not twice on the same pixels."""
    read = Models.read

    def remembered(self, image):
        key = self.embedder_name, self.detector_name, image.tobytes()
        if key not in _readings:
            _readings[key] = read(self, image)
        return _readings[key]

    monkeypatch.setattr(Models, "read", remembered)


@pytest.fixture
def photos(tmp_path):
    """A folder of bare photos, whose names say nothing: IMG_0001.jpg is the astronaut."""
    (folder := tmp_path / "holiday").mkdir()
    for number, name in enumerate(NAMES, 1):
        shutil.copy(EXAMPLES / f"photos/{name}.jpg", folder / f"IMG_{number:04}.jpg")
    return folder


def key_of(name):
    return f"holiday:IMG_{NAMES.index(name) + 1:04}"
