"""The pipeline's last tasks, which look across the analyses."""
