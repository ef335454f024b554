"""The wheel works outside the checkout, without torch."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import ask, serving
from tests.samples import EXAMPLES

ROOT = Path(__file__).parents[1]
EVERYTHING = """{
  parse(text: "a red cup") { notation }
  search(text: "a cat with green eyes", first: 1) { nodes { document { key pictures { src } } } }
  synsets(text: "puppy", first: 1) { nodes { id } }
}"""


@pytest.mark.skipif(not os.environ.get("CI"), reason="installs every dependency again")
def test_the_wheel_serves_from_a_fresh_environment(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path)

    # Without --wheel, the wheel is built from the source archive, which checks that too.
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "fresh")
    run("fresh/bin/pip", "install", "--quiet", "--no-compile", *tmp_path.glob("*.whl"))
    assert not list(tmp_path.glob("fresh/lib/*/site-packages/torch"))
    with serving(EXAMPLES, command=[tmp_path / "fresh/bin/scenebase"], cwd=tmp_path) as client:
        answer = ask(client, EVERYTHING)
        assert answer["parse"]["notation"] == "( cup , is , red )"
        assert answer["synsets"]["nodes"] == [{"id": "puppy.n.01"}]
        [hit] = answer["search"]["nodes"]
        assert hit["document"]["key"] == "examples:cat"
        assert client.get(hit["document"]["pictures"][0]["src"]).status_code == 200
        scripts = re.findall(r'src="([^"]+)"', client.get("/").text)
        assert scripts and all(client.get(script).status_code == 200 for script in scripts)
