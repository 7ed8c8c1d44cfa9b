"""The act stage: look-ups, confirmed actions, saving and forgetting, and the handoff."""
