"""The arithmetic decoder with the rounding of format 1."""

from decimal import Decimal, localcontext
from typing import override

from mdlc.encoding.arithmetic import Decoder
from mdlc.encoding.coder import DECIMAL_CONTEXT


class Format1Decoder(Decoder):
    @override
    def _code_split_count(self, masses: list[Decimal], index: int) -> int:
        low, high = 0, len(masses)
        with localcontext(DECIMAL_CONTEXT):
            while high - low > 1:
                middle = (low + high) // 2
                ratio = sum(masses[low:middle], Decimal()) / sum(masses[middle:high])
                is_above = self.code_flag(False, *ratio.as_integer_ratio())
                low, high = (middle, high) if is_above else (low, middle)
        return low
