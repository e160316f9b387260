"""typer's command, with plainer help and conversion errors than its own."""

from typing import Any

from typer import BadParameter
from typer.core import TyperArgument, TyperCommand
lazy from pydantic import ValidationError

_EXPECTED_VALUES = {"int_parsing": "a whole number", "float_parsing": "a number"}


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (p.metavar or "" for p in self.params if isinstance(p, TyperArgument))
        return ["[OPTIONS]", *arguments]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        write_list = formatter.write_dl

        def write_without_types(rows: list[tuple[str, str]]) -> None:
            write_list(
                [(name.partition(" <")[0] if name[0] != "-" else name, text) for name, text in rows]
            )

        formatter.write_dl = write_without_types
        super().format_options(ctx, formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BadParameter as error:
            error.message = error.message.removeprefix("Value error, ")
            if isinstance(error.__cause__, ValidationError):
                detail = error.__cause__.errors()[0]
                if expected := _EXPECTED_VALUES.get(detail["type"]):
                    error.message = f"{detail['input']!r} is not {expected}."
            raise
