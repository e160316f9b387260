"""Messages of format 2 under the adaptive code, which every later release must decode.

Each is `mdlc encode` of a grammar in `examples/` with its corpus. Do not regenerate them.
"""

from collections import Counter
from pathlib import Path

import pytest

import mdlc

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCES = {
    "german": ("devoicing.mdl", "corpus.csv"),
    "latin-stress": ("stress.mdl", "corpus.txt"),
    "maori": ("ranking.mdl", "corpus.txt"),
    "tagalog": ("infixation.mdl", "corpus.txt"),
    "velmish": ("solution.mdl", "corpus.csv"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_stored_message_decodes_to_its_grammar_and_corpus(name, tmp_path):
    grammar, corpus = (EXAMPLES / name / file_name for file_name in SOURCES[name])
    decoded_corpus = tmp_path / "corpus.csv"
    decoded = mdlc.decode(Path(__file__).parent / "stored" / f"{name}.bin", corpus=decoded_corpus)

    def list_analyses(grammar, corpus):
        return Counter((row.word, row.underlying) for row in mdlc.parse(grammar, corpus))

    assert list_analyses(decoded.grammar, decoded_corpus) == list_analyses(grammar, corpus)
