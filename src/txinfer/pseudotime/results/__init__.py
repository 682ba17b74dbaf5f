"""Tables, plots, the report and the saved fit."""
