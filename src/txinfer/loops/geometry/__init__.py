"""The loop frame, and what makes a chain physical."""
