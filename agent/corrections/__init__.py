"""Answers that an admin wrote for one question, and which messages get them."""
