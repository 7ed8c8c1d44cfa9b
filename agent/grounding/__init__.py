"""The verify stage: which sentences of a draft may reach the customer."""
