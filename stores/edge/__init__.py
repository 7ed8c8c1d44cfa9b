"""Qdrant Edge, Qdrant's engine in this process, behind the qdrant-client calls that we and Mem0 make."""
