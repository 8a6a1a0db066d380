"""Intervals, tests and agreement, on plain arrays.

`scipy.stats` takes a second to import, which workers should not pay. `import scipy` leaves that until it is used.
"""
