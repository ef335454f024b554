"""SigLIP: a vector for a picture, for any region of it, and for a text, all in one space."""

import hashlib
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from scenebase.pretrained.model import PretrainedModel
from scenebase.support.lazy import cached_property
from scenebase.support.progress import progress
from scenebase.support.threads import thread_count, threaded_map
from scenebase.vision.geometry import WHOLE, Floats, cell_shares

DEFAULT_EMBEDDER = "google/siglip-base-patch16-224"
REMEDY = "name a folder with --model"


class Embedder:
    """Each network is converted and loaded at its first use. Safe to share between threads."""

    def __init__(self, name: str = DEFAULT_EMBEDDER, *, quantised: bool = True) -> None:
        self.model, self._quantised = PretrainedModel(name, "siglip", REMEDY), quantised

    def patches(self, image: Image.Image) -> Floats:
        """The costly step, after which any number of regions come almost free."""
        side = self._patches.get_inputs()[0].shape[0]
        pixels = np.asarray(image.resize((side, side), Image.Resampling.BICUBIC))
        patches: Floats = self._patches.run(None, {"pixels": pixels})[0]
        return patches

    def regions(self, patches: Floats, boxes: Floats) -> Floats:
        """A unit vector for each box, by SigLIP's own pooling over the patches inside it."""
        return self.pooled(patches, cell_shares(boxes, round(len(patches) ** 0.5)))

    def pooled(self, patches: Floats, shares: Floats) -> Floats:
        if not len(shares):
            return patches[:0]
        inputs = {"patches": patches, "shares": shares.clip(1e-12).astype(np.float32)}
        vectors: Floats = self._pooling.run(None, inputs)[0]
        return vectors

    def picture(self, image: Image.Image) -> Floats:
        vector: Floats = self.regions(self.patches(image), WHOLE)[0]
        return vector

    def text(self, text: str) -> Floats:
        """Reads the first 63 word pieces."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        vector: Floats = self._text.run(None, {"ids": ids})[0][0]
        return vector

    def texts(self, texts: Sequence[str]) -> Floats:
        """A fixed list of texts, whose vectors are kept in the cache."""

        def write(path: Any) -> None:
            self.text("")
            vectors = threaded_map(self.text, texts, min(2, thread_count()))
            bar = progress(vectors, label="Learning names", unit="names", total=len(texts))
            np.save(file := io.BytesIO(), np.array(list(bar)))
            path.write_bytes(file.getvalue())

        digest = hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:12]
        vectors: Floats = np.load(self.model.kept(f"texts-{digest}.npy", write))
        return vectors

    @cached_property
    def _patches(self) -> Any:
        return self.model.session("patches", quantised=self._quantised)

    @cached_property
    def _pooling(self) -> Any:
        return self.model.session("pooling", quantised=False)

    @cached_property
    def _text(self) -> Any:
        return self.model.session("text", quantised=self._quantised, threads=thread_count())

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer, length = self.model.tokenizer(), self._text.get_inputs()[0].shape[1]
        tokenizer.enable_truncation(length)
        # SigLIP was trained on texts that are padded to full length with their end mark.
        tokenizer.enable_padding(length=length, pad_id=tokenizer.encode("").ids[-1])
        return tokenizer
