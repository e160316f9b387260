"""Forms are written so that they are read back with the same segments and marks."""

import pytest

import mdlc

GRAMMAR = """import features.ipa
keep segments t ʃ tʃ a i
lexicon {
  start -> stem
  stem { "t ʃa"<cluster> tʃa<affricate> } -> suffix
  suffix { 0<sg> i<pl> } -> end
}
rules { ʃ -> t / t _ }
"""
IDENTITY_GRAMMAR = GRAMMAR.partition("rules")[0]
TABLE = "gloss,sg,pl\ncluster,t ʃ a,\naffricate,tʃ a,tʃ a i\n"


@pytest.fixture
def table_path(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "table.csv"


def list_forms(path):
    return [" ".join(word.segments) for word in mdlc.convert(path)]


@pytest.mark.parametrize("name", ["filled.csv", "filled.xlsx"])
def test_fill_keeps_a_cluster_distinct_from_its_affricate(table_path, name):
    mdlc.fill(mdlc.loads(IDENTITY_GRAMMAR), table_path, output=table_path.with_name(name))
    assert list_forms(table_path.with_name(name)) == ["t ʃ a", "t ʃ a i", "tʃ a", "tʃ a i"]


def test_decode_keeps_a_cluster_distinct_from_its_affricate(table_path):
    message, decoded = table_path.with_name("message.bin"), table_path.with_name("decoded.csv")
    mdlc.encode(mdlc.loads(IDENTITY_GRAMMAR), table_path, output=message)
    mdlc.decode(message, corpus=decoded)
    assert list_forms(decoded) == list_forms(table_path)


def test_derive_reads_the_cluster_in_an_underlying_form(table_path):
    parses = mdlc.parse(mdlc.loads(IDENTITY_GRAMMAR), table_path).json()
    outputs = mdlc.derive(mdlc.loads(GRAMMAR), *(parse["underlying"] for parse in parses)).json()
    assert list(outputs.values()) == [["tta"], ["tʃa"], ["tʃai"]]


def test_contrasts_prints_stress_as_the_corpus_does(tmp_path):
    (tmp_path / "words.txt").write_text("ˈkata\nˈpata\n", encoding="utf-8")
    assert "ˈpata : ˈkata" in str(mdlc.contrasts(tmp_path / "words.txt"))


def test_contrasts_reads_a_list_as_it_reads_a_file(tmp_path):
    words = ["ˈgata", "ˈkata", "kaˈta"]
    (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
    assert mdlc.contrasts(words).json() == mdlc.contrasts(tmp_path / "words.txt").json()
