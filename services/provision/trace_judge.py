"""Rewrite judge.onnx.xz: the judge's network, without its weights. Needs torch and transformers."""

import io
import lzma

import torch
from transformers import AutoModelForSequenceClassification

from services.provision.judge import GRAPH, REPOSITORY

INPUTS = ["input_ids", "attention_mask"]

if __name__ == "__main__":
    network = AutoModelForSequenceClassification.from_pretrained(REPOSITORY, dtype=torch.float32).eval()
    example, graph = torch.ones(1, 40, dtype=torch.long), io.BytesIO()
    torch.onnx.export(
        network,
        (example, example),
        graph,
        dynamo=False,
        export_params=False,
        do_constant_folding=False,
        input_names=INPUTS,
        output_names=["logits"],
        opset_version=17,
        dynamic_axes={name: {0: "batch", 1: "length"} for name in INPUTS},
    )
    GRAPH.write_bytes(lzma.compress(graph.getvalue()))
