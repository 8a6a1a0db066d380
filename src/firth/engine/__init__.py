"""The engine: jobs, rounds, the study folder, executors and forecasts. It knows no study by name."""
