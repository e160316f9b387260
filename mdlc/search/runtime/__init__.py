"""Runs a strategy: scheduling, worker processes, Dask, checkpoints and history."""
