"""The find stage: searching the documents, and the answers that customers share."""
