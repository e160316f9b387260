"""Text that stays text in LaTeX, and a preamble under which every engine can set its IPA.

XeLaTeX and LuaLaTeX read Unicode and need only a font. pdfLaTeX is told how the `tipa` package
draws each character that the document uses.
"""

import unicodedata

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: "{" + character + "}" for character in "[]*"}
    | {character: character + "{}" for character in "-,"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
    }
)

_FONTS = ("Charis SIL", "Charis", "Doulos SIL", "Gentium Plus", "DejaVu Serif", "Times New Roman")

_LETTERS = """
    ɐturna ɑscripta ɒturnscripta ɓhtb ɔopeno ɕctc ɖrtaild ɗhtd ɘreve əschwa ɚrhookschwa ɛepsilon
    ɜrevepsilon ɝrhookrevepsilon ɞcloserevepsilon ɟbardotlessj ɠhtg ɡscriptg ɢscg ɣgamma ɤramshorns
    ɥturnh ɦhth ɧhtheng ɨbari ɩiota ɪsci ɫltilde ɬbeltl ɭrtaill ɮlyoghlig ɯturnm ɰturnmrleg ɱltailm
    ɲltailn ɳrtailn ɴscn ɵbaro ɶscoelig ɷcloseomega ɸphi ɹturnr ɺturnlonglegr ɻturnrrtail ɽrtailr
    ɾfishhookr ʀscr ʁinvscr ʂrtails ʃesh ʄhtbardotlessj ʈrtailt ʉbaru ʊupsilon ʋscriptv ʌturnv
    ʍturnw ʎturny ʏscy ʐrtailz ʑctz ʒyogh ʔglotstop ʕrevglotstop ʘbullseye ʙscb ʛhtscg ʜsch ʝctj
    ʟscl ʡbarglotstop ʢbarrevglotstop ʣdzlig ʤdyoghlig ʥdctzlig ʦtslig ʧteshlig ʨtctclig βbeta
    θtheta χchi λlambda ħcrh ǀpipe ǁdoublepipe ǂdoublebarpipe ˈprimstress ˌsecstress ːlengthmark
    ˑhalflength ˞rhoticity
"""
_TIPA = {word[0]: "\\text" + word[1:] for word in _LETTERS.split()}
_TIPA |= {"ǃ": "!", "ʼ": "'", "ˀ": r"\textraiseglotstop", "∅": r"\ensuremath{\emptyset}"}
_TIPA |= {tone: rf"\tone{{{level}{level}}}" for level, tone in enumerate("˩˨˧˦˥", 1)}
_TIPA |= {
    "\u031a": r"\textcorner",
    "ᵻ": r"\ipaclap{\textsci}{-}",
    "ᵿ": r"\ipaclap{\textupsilon}{-}",
}

_ACCENTS = r"""
    0300` 0301' 0302^ 0303~ 0304= 0306u 0307. 0308" 030Ar 030BH 030Cv 030Ftextdoublegrave
    0318textadvancing 0319textretracting 031Ctextsublhalfring 031Dtextraising 031Etextlowering
    031Ftextsubplus 0320textsubbar 0323textsubdot 0324textsubumlaut 0325textsubring 0327c 0328k
    0329textsyllabic 032Atextsubbridge 032Ctextsubwedge 032Ftextsubarch 0330textsubtilde
    0334textsuperimposetilde 0339textsubrhalfring 033Atextinvsubbridge 033Btextsubsquare
    033Ctextseagull
"""
# A combining mark comes after its letter, so it is drawn alone and pulled back over it.
_TIPA |= {
    chr(int(word[:4], 16)): rf"\llap{{\makebox[.5em]{{\{word[4:]}{{}}}}}}"
    for word in _ACCENTS.split()
}
_TIPA |= {
    "\u0361": r"\makebox[0pt]{\raisebox{1.4ex}{\texttoptiebar{}}}",
    "\u035c": r"\makebox[0pt]{\textbottomtiebar{}}",
}


def escape_latex(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_ESCAPES)


def build_font_preamble(body: str) -> list[str]:
    """Under any engine, a character that cannot be drawn is an error and never a gap."""
    fonts = "".join(rf"\IfFontExistsTF{{{f}}}{{\setmainfont{{{f}}}}}{{" for f in _FONTS)
    declared = [
        rf"  \DeclareUnicodeCharacter{{{ord(character):04X}}}{{{{{drawn}}}}}"
        for character in sorted(set(body))
        if (drawn := _convert_to_tipa(character))
    ]
    return [
        r"\usepackage{iftex}",
        r"\tracinglostchars=3",
        r"\iftutex",
        r"  \usepackage{fontspec}",
        "  " + fonts + "}" * len(_FONTS),
        r"\else",
        r"  \usepackage[T1]{fontenc}",
        r"  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}",
        *([r"  \usepackage[tone]{tipa}", *declared] if declared else []),
        r"\fi",
    ]


def _convert_to_tipa(character: str) -> str | None:
    if character in _TIPA:
        return _TIPA[character]
    kind, *parts = unicodedata.decomposition(character).split() or [""]
    if not parts or character < "\u0180":
        return None
    letters = [chr(int(code, 16)) for code in (parts if kind[0] == "<" else [kind, *parts])]
    drawn = "".join(
        "{" + (_convert_to_tipa(letter) or escape_latex(letter)) + "}" for letter in letters
    )
    return rf"\textsuperscript{{{drawn}}}" if kind == "<super>" else drawn
