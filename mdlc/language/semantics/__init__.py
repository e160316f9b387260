"""Syntax trees to the model, with the errors and warnings that depend on meaning."""
