"""Random mutations of a word list: those of Rasin (2014), (15a-c) and section 3.5.

A mutation that does not apply returns None.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from mdlc.model.form import Form
from mdlc.model.lexicon import Entry, WordList
from mdlc.search.baselines.sampler import Sampler, replace_item
from mdlc.search.problem import get_freedom


def add_segment(sampler: Sampler, words: WordList) -> WordList | None:
    """Add a segment to one of the forms, or as a new form."""
    if sampler.draw_index(len(words.entries) + 1):
        return _edit_entry(sampler, words, sampler.insert_segment)
    return _insert_entry(words, words.entries, Entry(sampler.draw_segment()))


def remove_segment(sampler: Sampler, words: WordList) -> WordList | None:
    return _edit_entry(sampler, words, sampler.delete_segment)


def change_segment(sampler: Sampler, words: WordList) -> WordList | None:
    return _edit_entry(sampler, words, sampler.replace_segment)


def create_suffix(sampler: Sampler, words: WordList) -> WordList | None:
    return _add_pointer(sampler, words, sampler.draw_segment())


def remove_suffix(sampler: Sampler, words: WordList) -> WordList | None:
    return _edit_suffix(sampler, words, lambda _: "")


def change_suffix(sampler: Sampler, words: WordList) -> WordList | None:
    edit = sampler.choose((sampler.insert_segment, sampler.delete_segment, sampler.replace_segment))
    return _edit_suffix(sampler, words, edit)


def add_pointer(sampler: Sampler, words: WordList) -> WordList | None:
    suffixes = words.suffixes
    return _add_pointer(sampler, words, sampler.choose(suffixes)) if suffixes else None


def remove_pointer(sampler: Sampler, words: WordList) -> WordList | None:
    indices = [index for index, entry in enumerate(words.entries) if entry.suffixes]
    if not indices:
        return None
    index = sampler.choose(indices)
    underlying, suffixes = words.entries[index]
    entry = Entry(underlying, sampler.remove_item(suffixes))
    return WordList(words.spelling, replace_item(words.entries, index, entry))


def draw_word_list(sampler: Sampler, words: WordList, size: int) -> WordList:
    forms = sorted({sampler.draw_substring() for _ in range(size)})
    return WordList(words.spelling, tuple(map(Entry, forms)))


def cross_word_lists(sampler: Sampler, one: WordList, other: WordList) -> tuple[WordList, WordList]:
    """The lists exchange their forms from a random point of the alphabet on."""
    cut = sampler.choose(one.entries).underlying

    def join_halves(low: WordList, high: WordList) -> WordList:
        entries = [entry for entry in low.entries if entry.underlying < cut]
        entries += [entry for entry in high.entries if entry.underlying >= cut]
        return WordList(low.spelling, tuple(entries) or low.entries)

    return join_halves(one, other), join_halves(other, one)


def _edit_entry(sampler: Sampler, words: WordList, edit: Callable[[Form], Form]) -> WordList | None:
    index = sampler.draw_index(len(words.entries))
    old, others = words.entries[index], replace_item(words.entries, index)
    form = edit(old.underlying)
    if not form:
        is_kept = not others or (old.suffixes and not get_freedom(sampler.start).suffixes)
        return None if is_kept else WordList(words.spelling, others)
    return (
        None if form == old.underlying else _insert_entry(words, others, Entry(form, old.suffixes))
    )


def _insert_entry(words: WordList, entries: tuple[Entry, ...], new: Entry) -> WordList:
    """Entries stay sorted, and two with one form become one with the pointers of both."""
    index = bisect_left(entries, (new.underlying,))
    if index < len(entries) and entries[index].underlying == new.underlying:
        merged = _build_entry(new.underlying, new.suffixes + entries[index].suffixes)
        return WordList(words.spelling, replace_item(entries, index, merged))
    return WordList(words.spelling, (*entries[:index], new, *entries[index:]))


def _add_pointer(sampler: Sampler, words: WordList, suffix: Form) -> WordList | None:
    underlying, suffixes = sampler.choose(words.entries)
    if suffix in suffixes:
        return None
    return _insert_entry(words, words.entries, Entry(underlying, (suffix,)))


def _edit_suffix(
    sampler: Sampler, words: WordList, edit: Callable[[Form], Form]
) -> WordList | None:
    suffixes = words.suffixes
    if not suffixes:
        return None
    old = sampler.choose(suffixes)
    new = edit(old)
    entries = (
        _build_entry(
            entry.underlying, (new if suffix == old else suffix for suffix in entry.suffixes)
        )
        if old in entry.suffixes
        else entry
        for entry in words.entries
    )
    return None if new == old else WordList(words.spelling, tuple(entries))


def _build_entry(underlying: Form, suffixes: Iterable[Form]) -> Entry:
    return Entry(underlying, tuple(sorted(set(suffixes) - {""})))


STEM_MUTATIONS = add_segment, remove_segment, change_segment
SUFFIX_MUTATIONS = create_suffix, remove_suffix, change_suffix, add_pointer, remove_pointer
