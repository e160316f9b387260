"""Candidate lexicons, and the selection of the shortest lexicon among the candidates."""
