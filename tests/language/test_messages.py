"""Every error and warning about a grammar, against the snapshots in messages.txt.

A case is `=== title`, a grammar, `---` and its messages. `TABLE` and `TWINS` stand for the tables
below. After changing a message, run this file as a script and review the diff.
"""

import re
from pathlib import Path

import pytest

from mdlc.language.load import parse_grammar
from mdlc.language.semantics.warnings import list_grammar_warnings
from mdlc.model.diagnostic import MdlError

SNAPSHOTS = Path(__file__).with_name("messages.txt")
TABLES = {
    "TABLE": """features {
    cons son voice cont back
  a -    +   +     +    +
  i -    +   +     +    -
  t +    -   -     -    -
  d +    -   +     -    -
  k +    -   -     -    +
  ɡ +    -   +     -    +
  s +    -   -     +    -
  n +    +   +     -    -
}""",
    "TWINS": """features {
    cons son
  a -    +
  t +    -
  r +    +
  ɾ +    +
}""",
}


def read_cases():
    text = SNAPSHOTS.read_text(encoding="utf-8")
    return re.findall(r"^=== ([^\n]*)\n(.*?)^---\n(.*?)(?:\n(?=^===)|\Z)", text, re.M | re.S)


def format_diagnostic(diagnostic):
    span, lines = diagnostic.span, [f"{diagnostic.severity}: {diagnostic.message}"]
    if span and span.line:
        lines.append(f"{span.line:>2}| {span.source}")
        lines.append("  | " + " " * (span.column - 1) + "^" * span.length)
    return "".join(line.rstrip() + "\n" for line in [*lines, diagnostic.hint])


def format_messages(text):
    text = re.sub("TABLE|TWINS", lambda name: TABLES[name[0]], text)
    try:
        grammar = parse_grammar(text, "g.mdl", Path("nowhere"))
    except MdlError as error:
        return format_diagnostic(error.diagnostic)
    return "".join(map(format_diagnostic, list_grammar_warnings(grammar)))


@pytest.mark.parametrize(
    ("text", "expected"), [pytest.param(*c[1:], id=c[0]) for c in read_cases()]
)
def test_a_diagnostic_has_its_location_and_a_hint(text, expected):
    assert format_messages(text) == expected != ""


if __name__ == "__main__":
    blocks = (f"=== {title}\n{text}---\n{format_messages(text)}" for title, text, _ in read_cases())
    SNAPSHOTS.write_text("\n".join(blocks), encoding="utf-8")
