"""The commands behind `bin/`: the analysis cut into the tasks that Nextflow runs."""
