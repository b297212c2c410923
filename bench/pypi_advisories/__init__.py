"""Published flaws in Python packages. As a package, its run.py has a name of its own."""
