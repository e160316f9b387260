import base64
import zlib
from dataclasses import replace
from itertools import islice
from random import Random

import pytest
from hypothesis import given

from mdlc.corpus.loading import build_corpus
from mdlc.encoding.arithmetic import BitString
from mdlc.encoding.container import read_container, write_container
from mdlc.evaluate.analyse import build_grammar_choices
from mdlc.evaluate.derive import derive
from mdlc.evaluate.message import MAX_TOKENS, UnderivableError, decode, encode
from mdlc.evaluate.optimal import compute_tie
from mdlc.evaluate.score import score
from mdlc.evaluate.underlying import Paths
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.model.constraint import Ranking
from mdlc.model.diagnostic import LimitError, MdlError
from tests.evaluate.messages import TABLE, assert_round_trip, build_grammar, list_tokens
from tests.oracles.grammars import build_settings, grammar_strategy

CODES = ("whole", "fractional", "adaptive")
HMM = "lexicon {\n start -> x\n x { tat di sad } -> y, end\n y { 0 t id } -> y, end\n}\n"
FINITE = HMM.replace("id } -> y, end", "id } -> end")
LIST = "wordlist by segments { tat{-t, -id} di sad{-t} }\n"
RULES = """rules {
  [-syl] -> [αvoice] / _ + [-syl αvoice] right-to-left
  0 -> i / [-syl] _ {[-syl], #} optional left-to-right
  a -> 0 / _ [-syl]* i optional right-to-left
}
"""
RANKING = "schema Last(F) = F -> 0 / _ #\nconstraints { *[-syl][-syl] >> Last([]) >> Faith }\n"
BY_FEATURES = LIST.replace("segments", "features")
SAMPLES = [HMM + RULES, LIST + RULES, FINITE + RANKING, BY_FEATURES + RANKING]


def sample_tokens(grammar, rng, count):
    """Return `count` tokens of the language of `grammar`, sampled with replacement."""
    choices = build_grammar_choices(grammar)
    words = []
    for _, form in islice(
        Paths(grammar.table, choices, [1.0] * choices.first[-1]).iterate_by_cost(), 12
    ):
        if isinstance(grammar.phonology, Ranking):
            words += islice(compute_tie(grammar, form).forms(), 4)
        else:
            words += [column.surface for column in derive(grammar, form, 4).columns]
    words = [" ".join(grammar.table.symbols(word)) for word in words if word]
    return rng.choices(words, k=count) if words else []


@pytest.mark.parametrize("bits", CODES)
@pytest.mark.parametrize("body", SAMPLES)
def test_tokens_are_decoded_in_order_from_strings_as_long_as_the_score(body, bits):
    grammar = build_grammar(body, bits)
    assert_round_trip(grammar, build_corpus(sample_tokens(grammar, Random(1), 2500), grammar.table))


@build_settings(max_examples=70)
@given(grammar_strategy(special_names=False))
def test_any_grammar_and_its_words_round_trip(grammar):
    try:
        words = sample_tokens(grammar, Random(0), 20)
        corpus = build_corpus(words, grammar.table)
        score(grammar, corpus)
    except MdlError:
        return  # It has no words, an infinite tie, or a loop under a ranking.
    assert_round_trip(grammar, corpus)


def test_the_data_string_is_the_choices_of_each_token():
    grammar = build_grammar("wordlist by segments { ta da sat }\nrules { t -> 0 / _ # optional }")
    data = read_container(
        encode(grammar, build_corpus(["da", "sa", "ta"], grammar.table)).data, "m"
    ).strings[2]
    assert data == BitString(bytes([0b01_10_00_1_0]), 7)


@pytest.mark.parametrize("bits", CODES)
def test_a_decision_can_make_the_next_site(bits):
    rules = "rules { t -> d / d _ optional left-to-right }"
    grammar = build_grammar("wordlist by segments { dtttt }\n" + rules, bits)
    assert_round_trip(grammar, build_corpus(["ddttt", "ddddd", "dtttt", "ddddt"], grammar.table))


def test_a_tie_too_large_to_list_is_coded_exactly():
    ranking = "constraints { *[-syl][-syl] >> Max([]) >> Faith }"
    grammar = build_grammar(f"wordlist by segments {{ {'t' * 70} }}\n{ranking}")
    corpus = build_corpus(["ta" * 30 + "ti" * 39 + "t"], grammar.table)
    assert encode(grammar, corpus).lengths.data == 69
    assert_round_trip(grammar, corpus)


def test_tokens_that_cost_nothing_are_still_counted():
    grammar = build_grammar("wordlist by features { ta }")
    assert encode(grammar, build_corpus({"ta": 3000}, grammar.table)).lengths.data == 0
    assert_round_trip(grammar, build_corpus({"ta": 3000}, grammar.table))


def test_the_header_holds_no_morpheme_and_no_rule():
    corpus = build_corpus(["di"], build_grammar("").table)
    first, second = (
        read_container(encode(build_grammar(body), corpus).data, "m")
        for body in (HMM + RULES, FINITE)
    )
    assert first.header == second.header == print_grammar(build_grammar(""))


def test_an_underivable_word_is_named():
    grammar = build_grammar(LIST)
    with pytest.raises(UnderivableError, match="`sis`"):
        encode(grammar, build_corpus(["di", "sis"], grammar.table))


def test_free_suffixes_cannot_be_encoded():
    grammar = build_grammar(LIST, "whole, suffixes = free")
    with pytest.raises(MdlError, match="suffixes = charged"):
        encode(grammar, build_corpus(["di"], grammar.table))


def test_too_many_tokens_are_refused_before_any_is_coded():
    grammar = build_grammar(LIST)
    with pytest.raises(LimitError, match="tokens"):
        encode(grammar, build_corpus({"di": MAX_TOKENS + 1}, grammar.table))


def encode_sample(body, bits):
    grammar = build_grammar(body, bits)
    return encode(grammar, build_corpus(sample_tokens(grammar, Random(2), 12), grammar.table)).data


def test_any_flipped_bit_or_truncation_is_reported_as_damage():
    data = encode_sample(SAMPLES[0], "whole")
    flipped = (int.from_bytes(data) ^ 1 << bit for bit in range(8 * len(data)))
    truncated = [data[:end] for end in range(len(data))]
    for corrupted in [*(n.to_bytes(len(data)) for n in flipped), *truncated, data + b"\n"]:
        with pytest.raises(MdlError, match=r"^m: .*damaged"):
            decode(corrupted, "m")


def test_a_later_format_is_not_reported_as_damaged():
    body = bytearray(encode_sample(SAMPLES[0], "whole")[:-4])
    body[9] = 3
    with pytest.raises(MdlError, match="has format 3"):
        decode(bytes(body) + zlib.crc32(body).to_bytes(4), "m")


def test_a_message_cannot_make_the_decoder_open_a_file(tmp_path):
    (tmp_path / "table.mdl").write_text(TABLE)
    container = read_container(encode_sample(SAMPLES[0], "fractional"), "m")
    forged = container._replace(header=f'import "{(tmp_path / "table.mdl").as_posix()}"')
    with pytest.raises(MdlError, match="names another file"):
        decode(write_container(forged), "m")


def mutate_container(container, rng):
    """Return `container` with a random change; `write_container` recomputes the checksum."""
    strings, string_index, kind = list(container.strings), rng.randrange(3), rng.randrange(8)
    data = bytearray(strings[string_index].data)
    if kind == 0:
        number, size = rng.choice([0, 1, 3, 13, 10**6, 2**32 - 1]), container.corpus_size
        if (field := rng.choice(["state_count", *size._fields])) == "state_count":
            return container._replace(state_count=number)
        return container._replace(corpus_size=size._replace(**{field: number}))
    if kind == 1:
        index = rng.randrange(len(container.header))
        text = container.header[:index] + rng.choice("+-0a{}\n 9") + container.header[index + 1 :]
        return container._replace(header=text)
    if kind == 2:
        data = rng.randbytes(rng.randrange(40))
    elif kind == 3:
        data[rng.randrange(len(data)) :] = [rng.choice([0, 0x55, 0xFF])] * rng.randrange(200)
    else:
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    length = strings[string_index].length if kind > 3 else max(0, 8 * len(data) - rng.randrange(8))
    strings[string_index] = BitString(bytes(data), length)
    return container._replace(strings=tuple(strings))


@pytest.mark.parametrize("bits", CODES)
@pytest.mark.parametrize("body", SAMPLES)
def test_damage_under_a_valid_checksum_is_an_error_or_another_valid_message(body, bits):
    rng, container = Random(3), read_container(encode_sample(body, bits), "m")
    rejected_count = 0
    for _ in range(80):
        try:
            grammar, corpus = decode(write_container(mutate_container(container, rng)), "m")
        except MdlError as error:
            assert "damaged" in str(error)
            rejected_count += 1
        else:
            assert parse_grammar(print_grammar(grammar)) == grammar
            assert not corpus.words or not score(grammar, corpus).underivable
    assert rejected_count > 40


STORED = {
    (0, "whole", "di satit di tatid"): (
        "iU1ETA0KGgoAAQAAAIkAAAACAAAAAAAAAAQAAAAAAAAAYAAAAAAAAADrAAAAAAAAABdmZWF0dXJlcyB7CiAgICBz"
        "eWwgdm9pY2UgaGlnaAogIGEgKyAgICsgICAgIC0KICBpICsgICArICAgICArCiAgdCAtICAgLSAgICAgMAogIGQg"
        "LSAgICsgICAgIDAKICBzIC0gICAtICAgICArCn0KCm1ldHJpYyB7IGJpdHMgPSB3aG9sZSB9CigAnAyxEKYA3AGF"
        "AEYjVyJEFGA1ciERsBwSMQIxmaFMkgiJGUTYDgqEQHGxYDzOErk="
    ),
    (1, "adaptive", "di satit di tatid"): (
        "iU1ETA0KGgoAAQAAAKYAAAAAAAAAAAAAAAQAAAAAAAAAOgAAAAAAAAC7AAAAAAAAACJmZWF0dXJlcyB7CiAgICBz"
        "eWwgdm9pY2UgaGlnaAogIGEgKyAgICsgICAgIC0KICBpICsgICArICAgICArCiAgdCAtICAgLSAgICAgMAogIGQg"
        "LSAgICsgICAgIDAKICBzIC0gICAtICAgICArCn0KCndvcmRsaXN0IGJ5IHNlZ21lbnRzIHsgfQoKbWV0cmljIHsg"
        "Yml0cyA9IGFkYXB0aXZlIH0KIBKDlERdRgCFldYkUTpWbIeepebEj9gkcjFFsmMyy4AvYd4aAA71if4="
    ),
    (2, "fractional", "di sadit di sadat"): (
        "iU1ETA0KGgoAAQAAAKAAAAACAAAAAAAAAAQAAAAAAAAATgAAAAAAAAA2AAAAAAAAABFmZWF0dXJlcyB7CiAgICBz"
        "eWwgdm9pY2UgaGlnaAogIGEgKyAgICsgICAgIC0KICBpICsgICArICAgICArCiAgdCAtICAgLSAgICAgMAogIGQg"
        "LSAgICsgICAgIDAKICBzIC0gICAtICAgICArCn0KCnNjaGVtYSBMYXN0KEYpID0gRiAtPiAwIC8gXyAjCgpjb25z"
        "dHJhaW50cyB7IH0KR7YhuDyAevjsDFLQOCqu2WCgTYCAsq1k"
    ),
    (0, "adaptive", "di satit di tatid ditid sadid tatt"): (
        "iU1ETA0KGgoAAQAAAIwAAAACAAAAAAAAAAcAAAAAAAAAUAAAAAAAAAC7AAAAAAAAAFJmZWF0dXJlcyB7CiAgICBz"
        "eWwgdm9pY2UgaGlnaAogIGEgKyAgICsgICAgIC0KICBpICsgICArICAgICArCiAgdCAtICAgLSAgICAgMAogIGQg"
        "LSAgICsgICAgIDAKICBzIC0gICAtICAgICArCn0KCm1ldHJpYyB7IGJpdHMgPSBhZGFwdGl2ZSB9CkjPl5Hv/ZVk"
        "vWGFldYkUTpWbIeepebEj9gkcjFFsmMyy4ARpcPBix9n3XhlgJPfoFc="
    ),
    (2, "adaptive", "di sadit di sadat"): (
        "iU1ETA0KGgoAAQAAALwAAAACAAAAAAAAAAQAAAAAAAAATgAAAAAAAAA2AAAAAAAAACBmZWF0dXJlcyB7CiAgICBz"
        "eWwgdm9pY2UgaGlnaAogIGEgKyAgICsgICAgIC0KICBpICsgICArICAgICArCiAgdCAtICAgLSAgICAgMAogIGQg"
        "LSAgICsgICAgIDAKICBzIC0gICAtICAgICArCn0KCnNjaGVtYSBMYXN0KEYpID0gRiAtPiAwIC8gXyAjCgpjb25z"
        "dHJhaW50cyB7IH0KCm1ldHJpYyB7IGJpdHMgPSBhZGFwdGl2ZSB9CkjPl5Hv/ZWpdnhS0DgqrtlgKwQeTsYdBPA="
    ),
}
"""Messages of format 1, which every later mdlc must read or else change the version."""


@pytest.mark.parametrize(("sample", "bits", "words"), STORED)
def test_a_stored_message_of_format_1_is_still_read(sample, bits, words):
    grammar = build_grammar(SAMPLES[sample], bits)
    decoded, corpus = decode(base64.b64decode(STORED[sample, bits, words]), "m")
    assert replace(decoded, lexicon=grammar.lexicon) == grammar
    assert score(decoded, corpus).total == pytest.approx(score(grammar, corpus).total)
    assert list(map(grammar.table.spell, list_tokens(corpus))) == words.split()
