"""Procedures as the profile writes them, and how far each customer has come. `agent.walking` runs them."""
