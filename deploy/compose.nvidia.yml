# Ollama on an NVIDIA GPU, with a larger model. Needs the NVIDIA Container Toolkit.
x-larger: &larger
  environment:
    FRONTDESK_MODEL: &model ${FRONTDESK_MODEL:-ollama_chat/qwen3:8b}

services:
  api: *larger
  worker: *larger
  ingest: *larger
  pull:
    environment:
      MODEL: *model
  ollama:
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
