"""The worker's side of memory: from a customer's messages to stored facts."""
