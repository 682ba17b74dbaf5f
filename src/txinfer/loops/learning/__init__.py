"""The networks, their training, and the model that they make up."""
