"""Studies: plan pure jobs, run them, and gather their results."""
