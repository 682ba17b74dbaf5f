"""The BSEEJ model of one gene: arrays in, arrays out. docs/splicing-model.md explains the method."""
