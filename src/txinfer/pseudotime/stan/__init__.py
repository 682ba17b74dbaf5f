"""The same models in Stan, as an independent check of the native engine."""
