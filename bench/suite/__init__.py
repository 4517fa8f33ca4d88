"""The benchmark suite: what to run, running it, and showing the results."""
