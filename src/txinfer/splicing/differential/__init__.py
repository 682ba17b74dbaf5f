"""Does transcript usage differ between groups of samples?"""
