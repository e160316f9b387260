"""The state of a search as a JSON file."""

import hashlib
import json
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError, Span
from mdlc.model.grammar import Grammar, Search
from mdlc.search.runtime.scheduler import Run
from mdlc.search.runtime.serialization import deserialize, serialize
from mdlc.text.files import read_text, write_atomically

FORMAT = "mdlc checkpoint"
VERSION = 2

_CHANGEABLE_OPTIONS = ("time", "steps", "jobs")
_RESTART_HINT = "Name another file, or delete this one and start afresh."


class SavedRun(NamedTuple):
    run: Run
    seconds: float
    version: int


class Checkpoint:
    """The file of one search, identified by its grammar, its corpus and its options."""

    def __init__(self, path: Path, grammar: Grammar, corpus: Corpus) -> None:
        self._path, self._grammar = path, grammar
        corpus_parts = [corpus.words, corpus.counts, *filter(None, [corpus.paradigms])]
        self._options = _serialize_options(grammar.search)
        # Importing the IPA table supplies nodes and aliases that it lacked in format 1.
        table = replace(grammar.table, nodes=(), aliases=())
        grammar_parts = [table, grammar.lexicon, grammar.phonology, grammar.metric]
        self._digests = {
            "grammar": _compute_digest(serialize(grammar_parts, grammar)),
            "corpus": _compute_digest(serialize(corpus_parts, grammar)),
        }

    def save(self, run: Run, seconds: float) -> None:
        state = self._digests | {"options": self._options, "seconds": seconds}
        state["run"] = serialize(run, self._grammar)
        content = {
            "format": FORMAT,
            "version": VERSION,
            "sha256": _compute_digest(state),
            "state": state,
        }
        write_atomically(self._path, json.dumps(content, separators=(",", ":")) + "\n")

    def load(self) -> SavedRun:
        if not self._path.exists():
            raise self._build_error("there is no checkpoint here to resume", "Omit `resume`.")
        version, state = self._read_state()
        try:
            self._check_identity(state)
            return SavedRun(deserialize(state["run"], self._grammar), state["seconds"], version)
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise self._build_error("this checkpoint is damaged", _RESTART_HINT) from error

    def check_replaceable(self) -> None:
        """Raise unless the file is absent, empty, or the checkpoint of a finished search."""
        if self._has_content() and self._read_state()[1]["run"]["islands"] != []:
            hint = "Continue it with `resume`. " + _RESTART_HINT
            raise self._build_error("this checkpoint holds a search that has not finished", hint)

    def move_to_backup(self) -> Path | None:
        """Rename an existing file to the first free `NAME.1`, `NAME.2`..., and return that path."""
        if not self._has_content():
            return None
        backups = (Path(f"{self._path}.{number}") for number in count(1))
        return self._path.rename(next(path for path in backups if not path.exists()))

    def _has_content(self) -> bool:
        return self._path.exists() and self._path.stat().st_size > 0

    def _check_identity(self, state: Any) -> None:
        for part, digest in self._digests.items():
            if state[part] != digest:
                hint = f"Resume with the {part} that the run began with. " + _RESTART_HINT
                raise self._build_error(f"this checkpoint was made with another {part}", hint)
        for name, value in (_serialize_options(Search()) | state["options"]).items():
            if self._options[name] != value:
                text = " ".join(map(str, value)) if isinstance(value, list) else value
                setting = f"no `{name}`" if text in (None, "") else f"`{name} = {text}`"
                hint = "Only `time`, `steps` and `jobs` may change on resuming."
                raise self._build_error(f"this checkpoint was made with {setting}", hint)

    def _read_state(self) -> tuple[int, Any]:
        try:
            content = json.loads(read_text(self._path))
        except ValueError, RecursionError:
            content = None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise self._build_error("this file is damaged, or is not a checkpoint", _RESTART_HINT)
        if (version := content.get("version")) not in range(1, VERSION + 1):
            raise self._build_error(
                f"this checkpoint has format version {version}, and mdlc reads 1 to {VERSION}",
                "Resume with the mdlc that wrote it. " + _RESTART_HINT,
            )
        if content.get("sha256") != _compute_digest(content.get("state")):
            raise self._build_error("this checkpoint is damaged", _RESTART_HINT)
        return content["version"], content["state"]

    def _build_error(self, message: str, hint: str) -> MdlError:
        return MdlError(message, Span(str(self._path)), hint)


def _serialize_options(search: Search) -> Any:
    names = (field.name for field in fields(search) if field.name not in _CHANGEABLE_OPTIONS)
    return json.loads(json.dumps({name: getattr(search, name) for name in names}, default=sorted))


def _compute_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
