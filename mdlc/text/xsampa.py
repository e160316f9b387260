"""IPA as X-SAMPA (Wells 1995), for programs that read only ASCII."""

from mdlc.text.symbols import decompose

_PAIRS = r"""
ɑ A  ɐ 6  ɒ Q  æ {  ɓ b_<  ʙ B\  β B  ɔ O  ɕ s\  ɗ d_<  ɖ d`  ð D  ə @  ɚ @`  ɘ @\  ɛ E  ɜ 3  ɝ 3`
ɞ 3\  ɟ J\  ʄ J\_<  ɡ g  ɠ g_<  ɢ G\  ʛ G\_<  ɣ G  ɤ 7  ħ X\  ɦ h\  ɧ x\  ɥ H  ʜ H\  ɨ 1  ɪ I  ᵻ I\
ʝ j\  ɭ l`  ɬ K  ɫ 5  ɮ K\  ʟ L\  ʎ L  ɱ F  ɯ M  ɰ M\  ŋ N  ɳ n`  ɲ J  ɴ N\  ø 2  ɵ 8  œ 9  ɶ &
ɸ p\  ʘ O\  ɹ r\  ɺ l\  ɾ 4  ɻ r\`  ʀ R\  ʁ R  ɽ r`  ʂ s`  ʃ S  ʈ t`  θ T  ʉ }  ʊ U  ᵿ U\  ʋ P  ʌ V
ʍ W  χ X  ʏ Y  ʑ z\  ʐ z`  ʒ Z  ʔ ?  ʕ ?\  ʡ >\  ʢ <\  ǀ |\  ǁ |\|\  ǂ =\  ǃ !\  ʦ ts  ʣ dz  ʧ tS
ʤ dZ  ʨ ts\  ʥ dz\  ˈ "  ˌ %  ː :  ˑ :\  ʰ _h  ʱ _t  ʲ _j  ʷ _w  ˠ _G  ˤ _?\  ʼ _>  ˞ `  ⁿ _n  ˡ _l
◌͡ _  ◌̃ ~  ◌̥ _0  ◌̊ _0  ◌̬ _v  ◌̩ =  ◌̯ _^  ◌̤ _t  ◌̰ _k  ◌̪ _d  ◌̺ _a  ◌̻ _m  ◌̼ _N  ◌̝ _r  ◌̞ _o
◌̟ _+  ◌̠ _-  ◌̈ _"  ◌̽ _x  ◌̹ _O  ◌̜ _c  ◌̘ _A  ◌̙ _q  ◌̚ _}  ◌̆ _X  ◌̴ _e  ◌̋ _T  ◌́ _H  ◌̄ _M
◌̀ _L  ◌̏ _B  ◌̌ _R  ◌̂ _F  ˥ _T  ˦ _H  ˧ _M  ˨ _L  ˩ _B  ꜜ !  ꜛ ^
""".replace("◌", "").split()
_XSAMPA = str.maketrans(dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)))


def convert_to_xsampa(text: str) -> str:
    """Return `text` in ASCII. A character that X-SAMPA lacks becomes an escape, as in `\\u0436`."""
    converted = decompose(text).replace("c\u0327", "C").translate(_XSAMPA)
    return converted.encode("ascii", "backslashreplace").decode()
