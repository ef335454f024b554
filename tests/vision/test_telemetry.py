import os
import subprocess
import sys
from pathlib import Path

import pytest

import scenebase
from scenebase.support.cache import cache_folder


def run(code, home):
    kept = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k and "XDG_" not in k}
    kept |= {"HOME": str(home), "SCENEBASE_CACHE": str(cache_folder())}
    done = subprocess.run([sys.executable, "-c", code], env=kept, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_parsing_leaves_nothing_in_the_home_folder(tmp_path):
    run("from scenebase.parsers import load_parser; load_parser().parse(['a dog'])", tmp_path)
    assert not list(tmp_path.rglob("*"))


@pytest.mark.parametrize("order", [1, -1])
def test_the_hub_client_has_its_telemetry_off_whichever_is_imported_first(tmp_path, order):
    imports = ["import scenebase.support.hub", "from huggingface_hub import constants"][::order]
    assert (
        run("; ".join([*imports, "print(constants.HF_HUB_DISABLE_TELEMETRY)"]), tmp_path) == "True"
    )


def test_onnx_runtime_is_imported_only_where_its_telemetry_is_turned_off():
    package = Path(scenebase.__file__).parent
    importers = [
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if any(
            f"{word} onnxruntime" in path.read_text() for word in ("\nimport", "  import", "from")
        )
    ]
    assert importers == ["support/runtime.py"]
