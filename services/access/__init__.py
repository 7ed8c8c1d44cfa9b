"""Who may do what: customers' tokens, operators' accounts and the audit log."""
