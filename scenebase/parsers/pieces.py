"""Words to the encoder's word pieces."""

from functools import lru_cache

from tokenizers import Tokenizer

MAX_PIECES = 5
"""Of one word; the rest of a very long word tells the network nothing."""


class Pieces:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.opening: int = tokenizer.encode("").ids[0]
        self._of_word = lru_cache(maxsize=1 << 16)(self._split)

    def is_word(self, word: str) -> bool:
        return self.tokenizer.token_to_id(word) is not None

    def encode(self, words: list[str]) -> tuple[list[int], list[int]]:
        """The pieces after the opening token, and where each word's first piece stands."""
        ids, firsts = [self.opening], []
        for word in words:
            firsts.append(len(ids))
            ids += self._of_word(word)
        return ids, firsts

    def _split(self, word: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(word, add_special_tokens=False).ids
        return ids[:MAX_PIECES] or [self.opening]
