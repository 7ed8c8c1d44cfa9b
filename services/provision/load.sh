#!/bin/sh
# Checks this bundle and loads its models.
#   ./load.sh                       into this machine's caches; OLLAMA_MODELS and HF_HOME move them
#   ./load.sh POD [KUBECTL FLAGS]   into an Ollama pod of the chart
set -eu
cd "$(dirname "$0")"
sha256sum --check --quiet SHA256SUMS

copy() {
    if [ -d "$1" ]; then mkdir -p "$2" && cp -R "$1/." "$2"; fi
}

if [ $# -eq 0 ]; then
    copy huggingface "${HF_HOME:-$HOME/.cache/huggingface}/hub"
    copy ollama "${OLLAMA_MODELS:-$HOME/.ollama/models}"
else
    tar -C ollama -cf - blobs manifests | kubectl exec -i -c ollama "$@" -- tar -C /data/models --no-overwrite-dir -xf -
fi
echo "Loaded. The model is $(cat model.txt)."
