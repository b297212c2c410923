"""Find what can be run in a project, by reading its source. None of it is imported."""
