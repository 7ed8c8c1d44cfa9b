"""A BERT or RoBERTa encoder as ONNX, made from its weights. Many sentence-transformers models are published without."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import deserialize

from stores.errors import SetupError

KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
ACTIVATIONS = {"gelu": {}, "gelu_new": {"approximate": "tanh"}}
FLOATS = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "BF16": TensorProto.BFLOAT16}


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_text("utf-8"))
    is_plain = config.get("position_embedding_type", "absolute") == "absolute"
    if not (config.get("model_type") in KINDS and config.get("hidden_act") in ACTIVATIONS and is_plain):
        raise SetupError(
            f"This {config.get('model_type')} model has no onnx/model.onnx, and only BERT and RoBERTa are "
            "converted here; export it with `optimum-cli export onnx`, and name that folder."
        )
    network = _Network(config, _weights(folder / "model.safetensors"))
    hidden = network.embeddings()
    for layer in range(config["num_hidden_layers"]):
        hidden = network.layer(hidden, f"encoder.layer.{layer}")
    target.parent.mkdir(exist_ok=True)
    onnx.save(network.ending_in(hidden), draft := target.with_suffix(".part"))
    draft.rename(target)


def _weights(path: Path) -> dict[str, Any]:
    return {
        name.removeprefix("bert.").removeprefix("roberta."): np.frombuffer(
            tensor["data"], helper.tensor_dtype_to_np_dtype(FLOATS[tensor["dtype"]])
        ).reshape(tensor["shape"])
        for name, tensor in deserialize(path.read_bytes())  # type: ignore[no-untyped-call]
        if tensor["dtype"] in FLOATS
    }


class _Network:
    """Texts are embedded one at a time, so there is no padding to mask."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Any]) -> None:
        self._config, self._weights = config, weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        positions = self._weights["embeddings.position_embeddings.weight"][first:].astype("f4")
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0].astype("f4")
        length = self._node("Shape", "input_ids", start=1)
        words = self._node("Gather", self._weights["embeddings.word_embeddings.weight"], "input_ids")
        return self._norm(words, self._node("Slice", positions, np.array([0]), length), "embeddings")

    def layer(self, hidden: str, name: str) -> str:
        heads = self._config["num_attention_heads"]

        def by_head(part: str, order: list[int]) -> str:
            projected = self._linear(hidden, f"{name}.attention.self.{part}")
            return self._node(
                "Transpose", self._node("Reshape", projected, np.array([0, 0, heads, -1])), perm=order
            )

        scores = self._node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        scores = self._node("Mul", scores, np.array((self._config["hidden_size"] / heads) ** -0.5))
        attended = self._node("MatMul", self._node("Softmax", scores), by_head("value", [0, 2, 1, 3]))
        joined = self._node(
            "Reshape", self._node("Transpose", attended, perm=[0, 2, 1, 3]), np.array([0, 0, -1])
        )
        hidden = self._norm(
            hidden, self._linear(joined, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        widened = self._linear(hidden, f"{name}.intermediate.dense")
        widened = self._node("Gelu", widened, **ACTIVATIONS[self._config["hidden_act"]])
        return self._norm(hidden, self._linear(widened, f"{name}.output.dense"), f"{name}.output")

    def ending_in(self, hidden: str) -> onnx.ModelProto:
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
        states = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, ["texts", "tokens", "width"])
        graph = helper.make_graph(self._nodes, "encoder", [ids], [states], self._constants)
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])

    def _linear(self, given: str, name: str) -> str:
        product = self._node("MatMul", given, self._weights[f"{name}.weight"].T)
        return self._node("Add", product, self._weights[f"{name}.bias"])

    def _norm(self, one: str, other: str, name: str) -> str:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._node("LayerNormalization", self._node("Add", one, other), scale, shift, epsilon=epsilon)

    def _node(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operation, names, [f"node{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, values: Any) -> str:
        typed = values.astype("i8" if values.dtype.kind == "i" else "f4")
        self._constants.append(numpy_helper.from_array(typed, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
