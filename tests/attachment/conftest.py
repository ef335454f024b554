import pytest

from scenebase.parsers import load_parser
from tests.attachment.corpus import write_corpus


@pytest.fixture(scope="session")
def parser():
    return load_parser("attachment")


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")
