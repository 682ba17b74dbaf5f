"""The BSEEJ model of one gene: arrays in, arrays out. docs/splicing-model.md explains the method.

K counts transcripts, V introns and N samples; samples are the last axis.
"""
