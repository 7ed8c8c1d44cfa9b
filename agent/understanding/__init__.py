"""The understand stage: from a message to what the customer wants."""
