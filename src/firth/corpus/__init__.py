"""Corpora: the store, and the readers that fill it."""
