"""Reading another help desk's export."""
