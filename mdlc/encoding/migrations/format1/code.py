"""The decoding half of the adaptive code of format 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mdlc.encoding.arithmetic import BitString
from mdlc.encoding.branches import MAX_DERIVATION, DerivationTree, SequenceCoder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.migrations.format1.decoder import Format1Decoder
from mdlc.encoding.migrations.format1.morphemes import MorphemeSetDecoder
from mdlc.encoding.protocol import EMPTY_CORPUS, CorpusSize, DataStrings, TokenRun
from mdlc.encoding.uniform.code import UniformCode
from mdlc.encoding.uniform.data_stream import code_token_sequence
from mdlc.encoding.urn import Urn
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import FINAL, Entry, Hmm, Lexicon, State, WordList


@dataclass(frozen=True)
class Format1AdaptiveCode:
    metric: Metric

    def decode_lexicon(self, string: BitString, header: Grammar, state_count: int) -> Lexicon:
        with Format1Decoder(string) as decoder:
            sets = MorphemeSetDecoder(decoder, header.table)
            if isinstance(header.lexicon, WordList):
                return WordList(header.lexicon.spelling, _decode_entries(decoder, sets))
            decoder.require_bits(state_count)
            initial, states = _decode_successors(decoder, state_count, 0), []
            for number in range(1, state_count + 1):
                successors = _decode_successors(decoder, state_count, number)
                if not (morphemes := sets.decode_set()):
                    raise DamageError("a state has no morpheme")
                states.append(State(f"q{number}", morphemes, successors))
            return Hmm(initial, tuple(states))

    def decode_phonology(self, string: BitString, header: Grammar) -> Phonology:
        return UniformCode(self.metric).decode_phonology(string, header)

    def decode_data(
        self, strings: DataStrings, tree: DerivationTree, size: CorpusSize
    ) -> Iterator[TokenRun]:
        with Format1Decoder(strings.data) as decoder:
            max_visits = size.token_count * MAX_DERIVATION
            urns = {
                point: Urn(_decode_counts(decoder, option_count, max_visits))
                for point, option_count in enumerate(tree.choices.sizes)
                if option_count > 1
            }
            branches = SequenceCoder(decoder, lambda point, _: urns[point].draw_option(decoder))
            yield from code_token_sequence(branches, tree, size.token_count, EMPTY_CORPUS)
            if any(urn.total for urn in urns.values()):
                raise DamageError("the option counts exceed the derivations")


def _decode_successors(decoder: Format1Decoder, state_count: int, number: int) -> tuple[int, ...]:
    """Decode state `number`'s name and successors. The symbols are #S, q0, the states and qf."""
    symbols = iter(lambda: decoder.code_uniform(state_count + 3), 0)
    if next(symbols, None) != number + 1:
        raise DamageError("the states are out of order")
    successors = list(symbols)
    if 1 in successors or len(set(successors)) < len(successors):
        raise DamageError("a state has invalid successors")
    return tuple(FINAL if symbol == state_count + 2 else symbol - 2 for symbol in successors)


def _decode_entries(decoder: Format1Decoder, sets: MorphemeSetDecoder) -> tuple[Entry, ...]:
    underlying = sets.decode_set()
    suffixes = sets.decode_set() if decoder.remaining_bits else ()
    if "" in suffixes:
        raise DamageError("a suffix is empty")
    weights = [1, 1]

    def decode_pointer(_: str) -> bool:
        is_set = decoder.code_flag(False, *weights)
        weights[is_set] += 2
        return is_set

    return tuple(Entry(form, tuple(filter(decode_pointer, suffixes))) for form in underlying)


def _decode_counts(decoder: Format1Decoder, option_count: int, max_visits: int) -> list[int]:
    counts, visits = [0] * option_count, decoder.code_gamma() - 1
    if visits > max_visits:
        raise DamageError("the visit count of a choice point is too large")
    if visits:
        size = 1 + decoder.code_uniform(min(option_count, visits))
        used = decoder.code_combination(range(option_count), size, ())
        cuts = decoder.code_combination(range(1, visits), size - 1, ())
        for option, (start, end) in zip(used, pairwise([0, *cuts, visits]), strict=True):
            counts[option] = end - start
    return counts
