"""Reading text without a chat model. Each rule about wording gives its reason."""
