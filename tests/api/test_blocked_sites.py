"""Every command warns about a blocked site in its input."""

import pytest

import mdlc

GRAMMAR = """
import features.ipa
keep segments a t d z

lexicon {
  start -> stem
  stem { tad taz } -> suffix
  suffix { 0 a } -> end
}

rules {
  devoicing: Obstruent -> [-voice] / _ #
}
"""
BLOCKED, UNBLOCKED = ["tat", "tada", "taz"], ["tat", "tada", "taza"]
COMMANDS = {
    "score": mdlc.score,
    "parse": mdlc.parse,
    "report": mdlc.report,
    "encode": mdlc.encode,
    "decode": lambda grammar, words: mdlc.decode(mdlc.encode(grammar, words).message),
    "compare": lambda grammar, words: mdlc.compare([grammar], words),
}


@pytest.fixture
def grammar(tmp_path):
    path = tmp_path / "g.mdl"
    path.write_text(GRAMMAR, encoding="utf-8")
    return path


def list_blocked_sites(diagnostics):
    return [diagnostic.message.split("such as ")[1].split(",")[0] for diagnostic in diagnostics]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_warns_only_if_a_word_has_a_blocked_site(grammar, command):
    assert list_blocked_sites(COMMANDS[command](grammar, BLOCKED).messages()) == ["ta⟨z⟩"]
    assert not COMMANDS[command](grammar, UNBLOCKED).messages()


def test_generate_export_and_derive_warn_of_a_blocked_site(grammar):
    assert list_blocked_sites(mdlc.generate(grammar).messages()) == ["ta⟨z⟩"]
    assert list_blocked_sites(mdlc.export(grammar, "a+taz", to="latex").messages()) == ["a+ta⟨z⟩"]
    assert list_blocked_sites(mdlc.derive(grammar, "taz").describe_blocked_sites()) == ["ta⟨z⟩"]
    assert not mdlc.export(grammar, "tad", to="latex").messages()
