"""The special tokens that a captioning model's decoder leaves in its output."""

import re

_NAMES = "s|bos|eos|sos|start|end|stop|pad|unk|cls|sep|mask|null|image|img|eoc|eot"
_TOKEN = re.compile(
    rf"</?(?:{_NAMES})>"
    r"|<\|[\w ▁]{1,40}\|>"  # <|endoftext|>, <|im_end|>
    r"|<(?:start|begin|end)(?:_?of_?[a-z]{1,20}|_?seq|_token)>"
    r"|<(?:extra_id_|loc_?)\d{1,4}>"
    rf"|\[/?(?:{_NAMES}|inst)\]"
    r"|\b(?:startseq|endseq)\b",
    re.IGNORECASE,
)


def blank_decoder_tokens(text: str) -> str:
    """Spaces of the same length take each token's place, so that spans stay where they are."""
    return _TOKEN.sub(lambda token: " " * len(token[0]), text)
