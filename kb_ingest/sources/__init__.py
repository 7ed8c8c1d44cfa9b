"""A source is a module here whose `entries` yields its documents. It is named in sync.py."""
