"""Whole `.mdl` files: printed from a grammar, or formatted from their own text."""
