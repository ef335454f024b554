"""Makes the pictures in docs/images from examples/."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import scenebase
from tests.samples import EXAMPLES, PHOTOS
from tests.web.browser import chromium, served, settle

IMAGES = Path(__file__).parents[2] / "docs" / "images"
# Each picture's view, its height, and what is clicked in it.
VIEWS = {
    "search.jpg": ("search?q=a+person+in+an+orange+spacesuit+near+a+white+rocket", 690, None),
    "document.jpg": ("document?key=examples:coffee", 720, ".node:has(text:text-is('spoon'))"),
    "recipe.jpg": ("document?key=recipe:tomato-omelette", 940, ".node:has(text:text-is('fry'))"),
    "editor.jpg": ("annotate?document=examples:coffee", 920, ".box:has-text('spoon')"),
    "run.png": ("run?name=parsed", 860, None),
}
_PHOTOS_IN_VIEW_LOADED = """() => [...document.images].every(
  (each) => each.complete || each.getBoundingClientRect().top > innerHeight)"""


def main():
    IMAGES.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder, scenebase.open(folder) as library:
        library.load(*PHOTOS, dataset="examples")
        library.load(EXAMPLES / "recipe", dataset="recipes")
        library.predict("examples", run="parsed")
        with served(library) as address, chromium() as browser:
            page = browser.new_page(device_scale_factor=1.25)
            page.add_init_script("localStorage.setItem('scenebase annotator', 'first')")
            for name, (view, height, clicked) in VIEWS.items():
                page.set_viewport_size({"width": 1280, "height": height})
                page.goto(f"{address}#/{view}")
                settle(page)
                if clicked:
                    page.click(clicked)
                    settle(page)
                page.wait_for_function(_PHOTOS_IN_VIEW_LOADED)
                shot = Image.open(BytesIO(page.screenshot())).convert("RGB")
                if name.endswith(".png"):
                    shot = shot.quantize(128)
                shot.save(IMAGES / name, quality=84, optimize=True)


if __name__ == "__main__":
    main()
