"""Taking a customer through a procedure. Code walks the steps, and a model only reads the customer's words."""
