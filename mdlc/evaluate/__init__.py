"""What a grammar does: derive, parse, generate, score."""
