"""SigLIP: a vector for a picture, for any region of it, and for a text, all in one space."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from scenebase.pretrained.model import PretrainedModel
from scenebase.support.lazy import cached_property
from scenebase.support.progress import progress
from scenebase.support.threads import thread_count
from scenebase.vision.geometry import WHOLE, Floats, cell_shares

DEFAULT_EMBEDDER = "google/siglip-base-patch16-224"
_REMEDY = "set SCENEBASE_EMBEDDER to a folder with its files"


class Embedder:
    """Each network is converted and loaded at its first use. Safe to share between threads."""

    def __init__(self, name: str = DEFAULT_EMBEDDER) -> None:
        self.model = PretrainedModel(name, "siglip", _REMEDY)
        self._sessions: dict[str, Any] = {}
        self._loading = Lock()

    def patches(self, image: Image.Image) -> Floats:
        """The costly step, after which any number of regions come almost free."""
        side = self._session("patches").get_inputs()[0].shape[0]
        pixels = np.asarray(image.resize((side, side), Image.Resampling.BICUBIC))
        patches: Floats = self._session("patches").run(None, {"pixels": pixels})[0]
        return patches

    def regions(self, patches: Floats, boxes: Floats) -> Floats:
        """A unit vector for each box, by SigLIP's own pooling over the patches inside it."""
        return self.pooled(patches, cell_shares(boxes, round(len(patches) ** 0.5)))

    def pooled(self, patches: Floats, shares: Floats) -> Floats:
        if not len(shares):
            return patches[:0]
        inputs = {"patches": patches, "shares": shares.clip(1e-12).astype(np.float32)}
        vectors: Floats = self._session("pooling").run(None, inputs)[0]
        return vectors

    def picture(self, image: Image.Image) -> Floats:
        vector: Floats = self.regions(self.patches(image), WHOLE)[0]
        return vector

    def text(self, text: str) -> Floats:
        """Reads the first 63 word pieces."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        vector: Floats = self._session("text").run(None, {"ids": ids})[0][0]
        return vector

    def texts(self, texts: Sequence[str]) -> Floats:
        """A fixed list of texts, whose vectors are kept in the cache."""

        def write(path: Path) -> None:
            bar = progress(texts, label="Learning names", unit="names")
            vectors = np.array([self.text(text) for text in bar])
            with path.open("wb") as file:
                np.save(file, vectors)

        digest = hashlib.sha256(ascii(list(texts)).encode()).hexdigest()[:12]
        vectors: Floats = np.load(self.model.kept(f"texts-{digest}.npy", write))
        return vectors

    def _session(self, network: str) -> Any:
        """Under a lock, or each of a look's threads would load a copy."""
        with self._loading:
            if network not in self._sessions:
                # Pictures go to a core each, while a query has all the cores.
                threads = thread_count() if network == "text" else 1
                quantised = network != "pooling"
                self._sessions[network] = self.model.session(
                    network, quantised=quantised, threads=threads
                )
            return self._sessions[network]

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer, length = self.model.tokenizer(), self._session("text").get_inputs()[0].shape[1]
        tokenizer.enable_truncation(length)
        # SigLIP was trained on texts that are padded to full length with their end mark.
        tokenizer.enable_padding(length=length, pad_id=tokenizer.encode("").ids[-1])
        return tokenizer
