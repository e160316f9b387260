"""A grammar in other tools' formats."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdlc.api.grammars import GrammarLike, as_grammar
from mdlc.api.inputs import name_exempted_rules, read_inputs
from mdlc.api.outputs import PathLike, check_outputs, is_stream, save
from mdlc.api.result import Text
from mdlc.model.diagnostic import Diagnostic
from mdlc.render import export as formats
lazy from mdlc.render.blocked import describe_blocked_inputs


@dataclass(frozen=True, repr=False)
class Exported(Text):
    files: dict[str, str]
    """Further files, by the suffix that each takes in place of the main file's."""
    _warnings: Sequence[Diagnostic] = ()

    def messages(self) -> Sequence[Diagnostic]:
        return self._warnings

    def json(self) -> Any:
        return {"text": self.text, "files": self.files}

    def name_extra_files(self, output: PathLike) -> dict[Path, str]:
        """The further files under the names that go with `output`."""
        main = Path(output)
        if is_stream(main):
            return {}
        return {main.with_name(main.stem + suffix): text for suffix, text in self.files.items()}


def export(
    grammar: GrammarLike, *underlying: str, to: str, output: PathLike | None = None
) -> Exported:
    """To `att`, `dot`, `latex`, `otsoft` or `json`, with the derivations of any forms given."""
    loaded = as_grammar(grammar)
    check_outputs([output], loaded.sources)
    inputs = read_inputs(underlying, loaded.table)
    loaded = name_exempted_rules(loaded, inputs)
    text, files = formats.export(loaded, to, inputs)
    warnings = describe_blocked_inputs(loaded, inputs) if inputs else []
    exported = Exported(text, dict(files), warnings)
    if output is not None:
        others = exported.name_extra_files(output)
        stale = _list_stale_machines(Path(output), others) if others else []
        check_outputs([output, *others, *stale], loaded.sources)
        for path, text in [*others.items(), (Path(output), exported.text)]:
            save(path, text)
        for path in stale:
            path.unlink()
    return exported


def _list_stale_machines(output: Path, written: Collection[Path]) -> list[Path]:
    """Return the machines of an earlier export to `output` that this one does not replace."""
    name = re.compile(rf"{re.escape(output.stem)}\.(gen|rule\d+|constraint\d+)\.att")
    siblings = output.parent.glob("*.att")
    return [p for p in siblings if name.fullmatch(p.name) and p not in written and p.is_file()]
