"""The public corpora that lie beside the checkout. Tests skip without them, except in CI."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("SCENEBASE_DATA", Path(__file__).parents[2] / "shared" / "data"))

needs_data = pytest.mark.skipif(
    not DATA.is_dir() and not os.environ.get("CI"), reason=f"no corpora in {DATA}"
)
