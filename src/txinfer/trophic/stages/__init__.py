"""The tasks of the Nextflow workflow that are not commands for users."""
