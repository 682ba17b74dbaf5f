"""Tree ensembles: fitting, applying and storing them."""
