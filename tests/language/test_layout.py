import pytest

from mdlc.language.load import parse_grammar
from mdlc.language.printing.formatter import WIDTH, format_source

UNFORMATTED = """

// About this file.

import   schemata   // for OCP
features{cons voice // the header
// vowels
a − +
õ - 0


t + -
“tʃ” + +
}
keep   segments a, t  õ tʃ
class V=[ - cons ]
class C=[+cons,]
implies{[-cons]⇒[+voice]}
lexicon
{ start->stem
stem{ta
at}→suffix,end
  suffix { 0 // bare
  a at // cases

  // rare
  ta }
     -> end }
rules{
// first
voicing :t→[+voice]/V_V   optional // often


[+cons]->[alpha  voice]/( + )_{[ αvoice ] *,#}
// no more
}
metric{data=2
bits=whole}
search { seed = 1, // lucky
}
// The end."""

FORMATTED = """// About this file.

import schemata  // for OCP

features {
       cons voice  // the header
  // vowels
  a    -    +
  õ    -    0

  t    +    -
  "tʃ" +    +
}

keep segments a t õ tʃ

class V = [-cons]
class C = [+cons]

implies {
  [-cons] => [+voice]
}

lexicon {
  start -> stem
  stem { ta at } -> suffix, end
  suffix {
    0  // bare
    a at  // cases

    // rare
    ta
  } -> end
}

rules {
  // first
  voicing: t -> [+voice] / V_V optional  // often

  [+cons] -> [alpha voice] / (+) _ {[αvoice]*, #}
  // no more
}

metric { data = 2, bits = whole }

search {
  seed = 1  // lucky
}
// The end.
"""


def test_formatting_keeps_comments_imports_and_meaning():
    assert format_source(UNFORMATTED) == FORMATTED == format_source(FORMATTED)
    assert parse_grammar(UNFORMATTED) == parse_grammar(FORMATTED)


@pytest.mark.parametrize(
    ("unformatted", "formatted"),
    [
        ("", ""),
        ("// only this", "// only this\n"),
        ("lexicon{\n}", "lexicon { }\n"),
        ('import "nowhere//x.mdl"', 'import "nowhere//x.mdl"\n'),
        ("wordlist by features{ta {-t -im}\nda}", "wordlist by features { ta{-t, -im} da }\n"),
        ("schema A(f)=*[+f] [-f]\n|F->!F", "schema A(f) = *[+f][-f] | F -> !F\n"),
        ("constraints{Faith>>\nMax( V )}", "constraints {\n  Faith >> Max(V)\n}\n"),
        ("constraints{Faith>> // top\n*V}", "constraints {\n  Faith  // top\n  >> *V\n}\n"),
        ("diacritics{ʷ[+c]=>[+r]rare}", "diacritics {\n  ʷ [+c] => [+r] rare\n}\n"),
    ],
)
def test_each_statement_has_one_layout(unformatted, formatted):
    assert format_source(unformatted) == formatted == format_source(formatted)


def test_long_lists_and_rankings_are_wrapped():
    words = [f"w{number}" for number in range(200)]
    listed = " ".join(words)
    text = format_source(
        f"keep segments {listed}\nlexicon {{ s {{ {listed} }} -> end }}\n"
        f"constraints {{ {' >> '.join(words)} }}"
    )
    assert max(map(len, text.splitlines())) <= WIDTH
    assert [word for word in text.split() if word[0] == "w"] == words * 3
    assert format_source(text) == text
