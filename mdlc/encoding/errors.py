"""The error that decoders raise."""


class DamageError(Exception):
    """The input is not a bit string that an encoder writes."""
