"""Transducers in flat arrays, and the compiled kernels that run them."""
