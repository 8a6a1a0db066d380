"""SVD_PPMI."""
