# Ollama on an NVIDIA GPU with 12 GB or more, and a model large enough to pick its own tools.
# For AMD, also pass --set ollama.gpu.vendor=amd and the ids in ollama.gpu.groups.
model:
  name: ollama_chat/qwen3:8b

ollama:
  gpu:
    vendor: nvidia
  env:
    LLAMA_ARG_CACHE_RAM: "4096" # MiB of the memory limit below
  resources:
    requests: { memory: 8Gi }
    limits: { memory: 16Gi }
