"""The background services, and what runs their jobs."""
