"""A company's history, in from its old help desk and out to its warehouse."""
