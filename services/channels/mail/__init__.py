"""E-mail as a channel. Start at `polling.py` for mail that comes in, and at `outgoing.py` for mail that goes out."""
