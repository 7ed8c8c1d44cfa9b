"""The write stage: the model's draft, and the words that are our own."""
