"""Frozen values: tables, lexicons, rules, constraints, grammars and corpora."""
