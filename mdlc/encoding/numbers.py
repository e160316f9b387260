"""The lengths that the adaptive code is made of."""

from math import lgamma, log


def get_gamma_length(number: int) -> int:
    """The length of Elias's gamma code for a number from 1 up."""
    return 2 * number.bit_length() - 1


def log2_factorial(number: float) -> float:
    """The bits of one order of so many things. Krichevsky and Trofimov's estimate takes halves."""
    return lgamma(number + 1) / log(2)


def log2_binomial(total: int, size: int) -> float:
    """Return log2 of the number of subsets of `size` elements out of `total`."""
    return log2_factorial(total) - log2_factorial(size) - log2_factorial(total - size)
