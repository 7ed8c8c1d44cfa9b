"""Who a customer is, and exporting or erasing all that is held about them."""
