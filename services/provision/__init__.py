"""Getting programs and models onto this machine."""
