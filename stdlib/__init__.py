"""The .mdl modules that a grammar can import."""
