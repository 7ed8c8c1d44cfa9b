"""From what the steps gave to the reply: the picked lines, or a checked draft."""
