"""Training methods: from a view to a model. Each has a folder with its settings, kernels and cost."""
