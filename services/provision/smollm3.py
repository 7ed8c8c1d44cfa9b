"""SmolLM3-3B as a GGUF file. Ollama can run this model, but its importer cannot read it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
FILES = ("config.json", "tokenizer.json", "chat_template.jinja", *SHARDS)
TENSORS = 326
GIGABYTES_NEEDED = 10  # the source and the result, side by side


def convert(source: Path, target: Path, kind: str) -> Iterator[str]:
    """`kind` is Q4_0 or Q8_0. Yields the name of each tensor that is done."""
    config = json.loads((source / "config.json").read_text("utf-8"))
    writer = gguf.GGUFWriter(target, "smollm3")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind}"])
    _describe_network(writer, config)
    _describe_tokenizer(writer, source)
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, weights in (tensor for shard in SHARDS for tensor in _bfloat16_tensors(source / shard)):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs the rotary dimensions differently
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        renamed = str(names.get_name(name, try_suffixes=(".weight",)))
        floats = (weights.astype("<u4") << 16).view("<f4")
        if floats.ndim == 1:
            writer.add_tensor(renamed, floats)
        else:
            stored = gguf.GGMLQuantizationType["Q8_0" if "embed_tokens" in name else kind]
            writer.add_tensor(renamed, gguf.quants.quantize(floats, stored), raw_dtype=stored)
        yield name
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    kinds = {
        text: gguf.TokenType.CONTROL if text.startswith("<|") else gguf.TokenType.USER_DEFINED
        for text in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(text, gguf.TokenType.NORMAL) for text in tokens])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(ids["<|im_end|>"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((source / "chat_template.jinja").read_text("utf-8"))


def _bfloat16_tensors(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """NumPy has no bfloat16, so each number is given as its two bytes."""
    raw = np.memmap(path, mode="r")
    start = 8 + int(raw[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(raw[8:start])).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            yield name, raw[start + first : start + last].view("<u2").reshape(entry["shape"])
