"""Corpus files, and the segmentation of their words into segments."""
