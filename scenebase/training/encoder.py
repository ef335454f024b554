"""A pretrained encoder of the BERT family, from the Hugging Face hub or a folder."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn

from scenebase.parsers.pieces import Pieces
from scenebase.schema import ScenebaseError
from scenebase.support.hub import revision_of


def _attend(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, **__: Any
) -> tuple[Tensor, None]:
    """In full precision, which on a CPU is also several times as fast as bfloat16."""
    with torch.autocast(query.device.type, enabled=False):
        attended = nn.functional.scaled_dot_product_attention(
            query.float(), key.float(), value.float(), mask
        )
    return attended.transpose(1, 2), None


def load_encoder(name: str, layers: int | None) -> tuple[nn.Module, Pieces]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    transformers.AttentionInterface.register("scenebase", _attend)
    revision = revision_of(name)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)
        encoder = transformers.AutoModel.from_pretrained(
            name,
            revision=revision,
            add_pooling_layer=False,
            attn_implementation="scenebase",
            use_safetensors=True,
        )
    except (OSError, ValueError, TypeError) as error:
        reason = str(error).splitlines()[0]
        raise ScenebaseError(
            f"Could not load the encoder {name!r}: {reason} Name a BERT or RoBERTa model with "
            "safetensors weights, on the Hugging Face hub or in a folder."
        ) from error
    encoder.encoder.layer = encoder.encoder.layer[:layers]
    # Words that training never meets then stay comparable with those that it does.
    encoder.embeddings.word_embeddings.weight.requires_grad = False
    return encoder, Pieces(tokenizer.backend_tokenizer)


def encode(
    encoder: nn.Module,
    ids: Tensor,
    places: Tensor,
    mask: Tensor | None = None,
    added: Tensor | None = None,
) -> Tensor:
    """The state of each piece. `mask` says, by row, which pieces each one may attend to, and
    `added` joins their embeddings."""
    # RoBERTa counts its positions from after the padding token.
    first_place = getattr(encoder.embeddings, "padding_idx", -1) + 1
    embedded = encoder.embeddings(
        input_ids=ids, token_type_ids=torch.zeros_like(ids), position_ids=places + first_place
    )
    if added is not None:
        embedded = embedded + added
    by_head = None if mask is None else mask.unsqueeze(1)
    return encoder.encoder(embedded, attention_mask=by_head).last_hidden_state


def encode_windows(encoder: nn.Module, ids: Tensor) -> Tensor:
    """The states of one text's windows, end to end."""
    places = torch.arange(ids.shape[1], device=ids.device).unsqueeze(0)
    return encode(encoder, ids, places).flatten(0, 1)
