"""What operators read about the agent's work."""
