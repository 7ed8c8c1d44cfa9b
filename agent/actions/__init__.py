"""The act stage: look-ups, saving and forgetting, and the handoff."""
