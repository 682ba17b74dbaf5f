"""Reading matrices and labels as they come."""
