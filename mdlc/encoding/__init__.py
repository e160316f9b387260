"""Model to symbols to bits and back."""
