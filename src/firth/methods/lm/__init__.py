"""A causal transformer, from nothing or from a checkpoint."""
