"""One file for each tool: its step, which is also its schema, and what it does."""
