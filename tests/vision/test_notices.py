from pathlib import Path

import scenebase

PACKAGE = Path(scenebase.__file__).parent


def test_every_shipped_network_has_a_card_and_a_notice_with_the_licence_text():
    notices = (PACKAGE / "notices/README.md").read_text()
    assert "Version 2.0, January 2004" in (PACKAGE / "notices/Apache-2.0.txt").read_text()
    shipped = [path for suffix in ("onnx", "npz") for path in PACKAGE.rglob(f"*.{suffix}")]
    cards = " ".join(path.read_text() for path in PACKAGE.rglob("model/README.md"))
    assert shipped
    for path in shipped:
        assert path.with_name("README.md").is_file() or path.name in cards
        assert f"`{path.relative_to(PACKAGE).parts[0]}/" in notices
