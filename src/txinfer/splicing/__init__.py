"""Which transcripts does a gene make, and how much does each sample use them?"""
