"""Probes: what is measured on vectors."""
