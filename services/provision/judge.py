"""The entailment model that judges sentences. It is published for PyTorch only, so we convert it, once."""

import logging
import lzma
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants

from services.provision.hub import download_to
from stores.errors import SetupError

log = logging.getLogger(__name__)

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
GRAPH = Path(__file__).with_name("judge.onnx.xz")


def judge_folder() -> Path:
    """The folder with model.onnx and tokenizer.json. It lies among Hugging Face's, beside the embedder."""
    folder = Path(constants.HF_HUB_CACHE) / "frontdesk-judge-1"
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _fetch(folder)
    except OSError as error:
        raise SetupError(f"Cannot write the judge to {folder} ({error.strerror}).") from error
    return folder


def _fetch(folder: Path) -> None:
    log.warning("Fetching the judge, %s: 380 MB, once.", REPOSITORY)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        source = download_to(Path(scratch), REPOSITORY, ("tokenizer.json", "model.safetensors"))
        # In a process of its own, which gives back the 4 GB that converting takes.
        converted = subprocess.run([sys.executable, "-m", __name__, source], capture_output=True)
        if converted.returncode:
            raise SetupError(f"Could not convert {REPOSITORY}; it needs 4 GB of memory and 3 GB of disk.")
        (source / "judge").rename(folder)


def _convert(source: Path) -> None:
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
    from safetensors.numpy import load_file

    weights = load_file(source / "model.safetensors")
    network = onnx.load_from_string(lzma.decompress(GRAPH.read_bytes()))
    for slot in [each for each in network.graph.input if each.name in weights]:
        values = weights.pop(slot.name).astype("float32")
        network.graph.initializer.append(onnx.numpy_helper.from_array(values, slot.name))
        network.graph.input.remove(slot)
    whole, folded, small = (str(source / f"{name}.onnx") for name in ("whole", "folded", "small"))
    onnx.save(network, whole)
    del network
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = folded
    onnxruntime.InferenceSession(whole, options)
    # Only weights go to eight bits. Doing the same to whole activations ruins this model.
    quantize_dynamic(folded, small, op_types_to_quantize=["Gather"], extra_options={"DefaultTensorType": 1})
    quantizer = MatMulNBitsQuantizer(small, bits=8, block_size=32, is_symmetric=True, accuracy_level=4)
    quantizer.process()
    (source / "judge").mkdir()
    quantizer.model.save_model_to_file(str(source / "judge" / "model.onnx"))
    shutil.copy(source / "tokenizer.json", source / "judge")


if __name__ == "__main__":
    _convert(Path(sys.argv[1]))
