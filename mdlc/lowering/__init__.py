"""Lexicons, rules and constraints to transducers."""
