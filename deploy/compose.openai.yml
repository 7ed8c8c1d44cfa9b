# OpenAI in place of Ollama. Put OPENAI_API_KEY in .env. Customers' messages then leave the machine.
x-openai: &openai
  environment:
    FRONTDESK_MODEL: ${FRONTDESK_MODEL:-openai/gpt-5.4-mini}
    FRONTDESK_MODEL_API_BASE: ${FRONTDESK_MODEL_API_BASE:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}

services:
  api: *openai
  worker: *openai
  ingest: *openai
  ollama: { profiles: [unused] }
  pull: { profiles: [unused] }
