"""Measures: numbers from vectors."""
