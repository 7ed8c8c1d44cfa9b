"""How a support lead mends and steers the agent: corrections, proposals and settings."""
