"""How many tokens a model can read at once, and how many it is given unless the user says otherwise."""

from typing import Any

from contam.models.settings import Kind

NO_LIMIT = 1 << 30  # a tokeniser that knows of no limit states a still larger one

_UNSTATED_WINDOW = 2048
# Where memory grows with the square of a text's length: by a score for each head, or by one mask for all of them.
_EAGER_WINDOW = 4096
_MASKED_WINDOW = 32768


def context_length(network: Any, tokenizer: Any, kind: Kind) -> int:
    config = network.config.get_text_config()
    stated = [getattr(config, name, None) for name in ("max_position_embeddings", "n_positions", "max_seq_len")]
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":  # past this length, a batch's longest text changes the others' scores
        stated.append(rope.get("original_max_position_embeddings"))
    positions = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    if positions is not None and getattr(positions, "padding_idx", None) is not None:  # RoBERTa counts from there
        stated.append(positions.num_embeddings - positions.padding_idx - 1)
    if kind != "causal" or not any(stated):
        stated.append(tokenizer.model_max_length)
    return min([NO_LIMIT, *(int(limit) for limit in stated if limit and limit > 0)])


def usual_window(config: Any, context: int) -> int:
    """Give the default window. It goes by the model and never by the device, because it changes the scores."""
    if context == NO_LIMIT:
        return _UNSTATED_WINDOW
    config = config.get_text_config()
    if config._attn_implementation == "eager":
        return min(context, _EAGER_WINDOW)
    local = getattr(config, "sliding_window", None) or getattr(config, "attention_chunk_size", None)
    return min(context, _MASKED_WINDOW) if local and local < context else context
