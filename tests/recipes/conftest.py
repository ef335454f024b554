import pytest

import scenebase
from tests.recipes.recipes import EXAMPLE
from tests.training.conftest import precision  # noqa: F401


@pytest.fixture(scope="module")
def kitchen(tmp_path_factory):
    """An embedded store that a module's tests share; the example is its dataset `example`."""
    with scenebase.open(tmp_path_factory.mktemp("kitchen") / "store") as library:
        library.load(EXAMPLE, dataset="example")
        yield library
