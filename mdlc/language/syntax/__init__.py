"""Text to syntax trees, and the notation of single names, morphemes, rules and constraints."""
