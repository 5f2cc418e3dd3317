"""Make a small random model of any of transformers' architectures, and a tokeniser for it, with no network."""

import dataclasses
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers.models.auto.modeling_auto import MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES

MANUAL = "\n".join(page.read_text("utf-8") for page in sorted((Path(__file__).parents[1] / "docs").glob("*.md")))
VOCABULARY = 512
WINDOW = 24  # of sliding and chunked attention, so that short texts pass it
_MOST_PARAMETERS = 30_000_000
_SIZES = [
    (VOCABULARY, "vocab_size vocab_size_per_layer_input"),
    (WINDOW, "sliding_window attention_chunk_size window_size"),
    (4 * WINDOW, "floor_scale"),
    (64, "hidden_size d_model n_embd embed_dim embedding_size word_embed_proj_dim out_hidden_size"),
    (32, "intermediate_size intermediate_size_mlp moe_intermediate_size shared_expert_intermediate_size n_inner"),
    (32, "shared_intermediate_size ffn_dim d_ff ffn_hidden_size expert_ffn_hidden_size dense_intermediate_size"),
    (16, "head_dim global_head_dim v_head_dim kv_lora_rank q_lora_rank kv_channels"),
    (8, "qk_rope_head_dim qk_nope_head_dim rotary_dim hidden_size_per_layer_input"),
    (8, "mamba_d_state mamba_chunk_size ssm_state_size state_size chunk_size"),
    (6, "num_hidden_layers n_layer n_layers num_layers"),
    (4, "num_attention_heads n_head n_heads num_heads num_experts num_local_experts n_routed_experts"),
    (4, "encoder_attention_heads decoder_attention_heads"),
    (2, "num_key_value_heads num_experts_per_tok eos_token_id encoder_layers"),
    (1, "n_shared_experts depth n_group topk_group first_k_dense_replace pad_token_id"),
    (0, "bos_token_id num_kv_shared_layers"),
    (0.1, "initializer_range"),
]
_SMALL = {name: size for size, names in _SIZES for name in names.split()}


_NEEDED = ("head_dim", "num_key_value_heads", "num_experts_per_tok", "n_shared_experts")  # even where they are unset


def tokenizer(size=VOCABULARY):
    """Train byte pairs on the manual."""
    made = Tokenizer(models.BPE())
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    made.train_from_iterator([MANUAL], trainer)
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=made, **special)


def small_settings(usual):
    """Give the settings that shrink a configuration and those inside it."""
    names = [field.name for field in dataclasses.fields(usual)]
    values = usual.to_dict()
    settings = {
        name: _SMALL[name] for name in names if name in _SMALL and (values.get(name) is not None or name in _NEEDED)
    }
    if "global_head_dim" not in names and values.get("per_layer_config"):
        settings["global_head_dim"] = _SMALL["global_head_dim"]
    if "kv_lora_rank" in settings:  # latent attention has keys for every head
        settings["num_key_value_heads"] = _SMALL["num_attention_heads"]
        settings.pop("head_dim", None)
    if "num_kv_shared_layers" in settings:  # Gemma's last layers borrow keys and values
        settings |= {"num_kv_shared_layers": 2, "layer_types": ["sliding_attention", "full_attention"] * 3}
    if "vl" in usual.model_type and usual.model_type.startswith("qwen") and "vocab_size" in settings:
        settings["rope_parameters"] = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}
    for name in usual.sub_configs:
        inner = getattr(usual, name, None)
        if inner is not None:
            settings[name] = {"model_type": inner.model_type, **small_settings(inner)}
    return settings


def small_model(model_type, auto=None, **settings):
    """Raise an error if the architecture has sizes that are not known here."""
    config = transformers.AutoConfig.for_model(model_type)
    config = transformers.AutoConfig.for_model(model_type, **small_settings(config) | settings)
    if auto is None:
        text_only = model_type not in MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES  # the others are published whole
        auto = transformers.AutoModelForCausalLM if text_only else transformers.AutoModelForMultimodalLM
    with torch.device("meta"):
        if auto.from_config(config).num_parameters() > _MOST_PARAMETERS:
            raise ValueError("too large")
    torch.manual_seed(0)
    return auto.from_config(config, dtype=torch.float32).eval()
