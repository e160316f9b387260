import json
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from mdlc.language.highlight import MdlLexer
from mdlc.language.resources import GRAMMAR
from mdlc.language.syntax.syntax_errors import SHAPES

SAMPLE = """// A comment
features {
    cons voice
  a -    +
  "k+" + 0
}
keep segments a rules
class V = [-cons]
lexicon {
  start -> stem
  stem { 0 class optional a<"to be", -r> } -> end
}
rules {
  devoicing: [+cons αvoice] -> [-beta voice] / V* _ {a, #} optional
  a: -> 0
  V a -> 2[+voice] 1 / _ C. unless _<dual> in <minor>
}
syllables { onset = {C, C V} }
schema NoFinal(F) = *F #
constraints { Faith >> Max(V) }
metric { data = 2.5, bits = whole }
"""


def tokenize_text(text):
    return [(kind, word) for kind, word in MdlLexer().get_tokens(text) if kind is not Text]


@pytest.mark.parametrize(
    "token",
    [
        (Comment.Single, "// A comment"),
        (String.Double, '"k+"'),
        (Keyword, "keep segments"),
        (Name.Class, "V"),
        (Keyword.Constant, "start"),
        (Name.Label, "stem"),
        (Name.Label, "devoicing:"),
        (Name.Attribute, "cons"),
        (Name.Variable, "α"),
        (Name.Variable, "-beta"),
        (Operator, "_"),
        (Keyword.Constant, "#"),
        (Name.Function, "NoFinal"),
        (Name.Function, "Faith"),
        (Operator, ">>"),
        (Number, "2.5"),
        (Number, "2"),
        (Keyword.Constant, "."),
        (Keyword.Pseudo, "unless"),
        (Keyword.Pseudo, "in"),
        (Name.Label, "<dual>"),
        (Name.Label, '<"to be", -r>'),
        (Name.Attribute, "onset"),
    ],
)
def test_each_part_of_a_grammar_has_its_token_type(token):
    assert token in tokenize_text(SAMPLE)


def test_a_segment_or_morpheme_is_never_a_keyword():
    words = [word for _, word in tokenize_text(SAMPLE)]
    assert [words.count(word) for word in ("rules", "class", "optional", "a:")] == [1, 1, 1, 0]


@pytest.mark.parametrize("keyword", sorted(set(SHAPES) - {"keep", "wordlist"}))
def test_every_statement_is_a_keyword(keyword):
    assert tokenize_text(keyword + " { }")[0] == (Keyword, keyword)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*SAMPLE.split(" "), " ", "\n"]), max_size=30).map("".join))
def test_highlighting_loses_no_text(text):
    assert "".join(word for _, _, word in MdlLexer().get_tokens_unprocessed(text)) == text


def test_pygments_and_editors_can_find_the_highlighting():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    target = project["project"]["entry-points"]["pygments.lexers"]["mdl"]
    assert EntryPoint("mdl", target, "pygments.lexers").load() is MdlLexer
    directory = GRAMMAR
    (listed,) = json.loads((directory / "package.json").read_bytes())["contributes"]["grammars"]
    assert json.loads((directory / listed["path"]).read_bytes())["scopeName"] == listed["scopeName"]
