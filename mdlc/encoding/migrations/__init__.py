"""Decoders for earlier message formats. They are frozen, so the current codes can change."""
