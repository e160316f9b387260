"""Imports: a file and all that it takes in, as one list of statements."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mdlc.language.resources import STDLIB
from mdlc.language.syntax.parser import parse_source
from mdlc.language.syntax.source import Node, Source
from mdlc.language.syntax.tokens import QUOTES, get_name, unquote_word
from mdlc.model.diagnostic import LimitError
from mdlc.text.files import read_text
from mdlc.text.hints import suggest_name

MAX_IMPORT_DEPTH = 32
_SINGLE_QUOTES = "'‘’"


@dataclass
class Program:
    """A module is read once however often it is imported, and comes before its importer."""

    main: Source
    statements: list[Node] = field(default_factory=list)
    directories: dict[Source, Path] = field(default_factory=dict)
    imports: dict[Source, set[Source]] = field(default_factory=dict)
    """For each file, those that it takes in, directly or not."""
    paths: list[Path] = field(default_factory=list)

    def all(self, *kinds: str) -> list[Node]:
        return [statement for statement in self.statements if statement.kind in kinds]

    def find_single(self, what: str, *kinds: str, hint: str = "") -> Node | None:
        """The statement of these kinds, where a grammar may have just one."""
        found = self.all(*kinds)
        if len(found) > 1:
            raise found[1].error(
                f"a second {what}; the first is at {found[0].line}",
                hint or "a grammar has one: merge them, or delete one",
            )
        return found[0] if found else None

    def locate_definitions(self, what: str, names: list[Node]) -> dict[str, Node]:
        """Return the node that defines each name. A file may redefine what it imports."""
        defined: dict[str, Node] = {}
        for node in names:
            earlier = defined.get(name := get_name(node))
            if earlier and earlier.source not in self.imports[node.source]:
                raise node.error(
                    f"{what} `{name}` is already defined at {earlier.line}",
                    "rename one, or delete one",
                )
            defined[name] = node
        return defined

    def resolve_file(self, name: Node) -> Path:
        """The file that a statement names, beside the file that holds the statement."""
        if name.text[0] in _SINGLE_QUOTES:
            bare = name.text.strip(_SINGLE_QUOTES)
            raise name.error("a file's name goes in double quotes", f'write `"{bare}"`')
        path = self.directories[name.source] / unquote_word(name.text)
        if not os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises on impossible names)
            beside = [other.name for other in self.directories[name.source].glob("*.*")]
            raise name.error(
                f"there is no file `{path}`",
                suggest_name(path.name, beside, "a path starts from the directory of this grammar"),
            )
        self.paths.append(path)
        return path


def read_program(text: str, name: str, directory: Path, path: Path | None = None) -> Program:
    root = parse_source(text, name)
    program = Program(root.source, paths=[path] if path else [])
    finished: dict[Path, Source] = {}

    def add_module(tree: Node, directory: Path, chain: dict[Path | None, str]) -> None:
        program.directories[tree.source] = directory
        taken = program.imports[tree.source] = set()
        for statement in tree.all("import"):
            target = statement.children[0]
            found = _resolve_import_path(program, target)
            real = found.resolve()
            if real in chain:
                cycle = [*list(chain.values())[list(chain).index(real) :], chain[real]]
                raise target.error(
                    f"files import each other: {' -> '.join(cycle)}",
                    "move what they share into a third file, and import that",
                )
            if real not in finished:
                if len(chain) > MAX_IMPORT_DEPTH:
                    raise LimitError(
                        f"imports are more than {MAX_IMPORT_DEPTH} files deep",
                        target.span,
                        "import the files side by side from the main grammar",
                    )
                module = parse_source(read_text(found), str(found))
                add_module(module, found.parent, chain | {real: str(found)})
                finished[real] = module.source
            taken |= {finished[real], *program.imports[finished[real]]}
        program.statements += tree.children

    add_module(root, directory, {path and path.resolve(): name})
    return program


def _resolve_import_path(program: Program, target: Node) -> Path:
    if target.text[0] in QUOTES + _SINGLE_QUOTES:
        return program.resolve_file(target)
    modules = dict(_list_stdlib_modules())
    if target.text in modules:
        program.paths.append(modules[target.text])
        return modules[target.text]
    if target.text.endswith(".mdl"):
        hint = f'a file of your own goes in quotes: `import "{target.text}"`'
    else:
        hint = suggest_name(target.text, modules)
    raise target.error(f"the standard library has no module `{target.text}`", hint)


def _list_stdlib_modules() -> Iterator[tuple[str, Path]]:
    for path in sorted(STDLIB.rglob("*.mdl")):
        yield ".".join(path.relative_to(STDLIB).with_suffix("").parts), path
