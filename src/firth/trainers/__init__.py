"""Trainers: from a view to vectors. Each method's kernels lie beside it."""
