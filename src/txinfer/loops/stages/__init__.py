"""The commands that only the Nextflow workflow runs."""
