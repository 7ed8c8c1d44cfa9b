"""Language models: LiteLLM, the prompt and its cost."""
