import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from config.logs import say
from silkline.commands.options import NoEnrich
from silkline.output import AsJson, plain, print_json

_LINES_NAMED = 5


def import_file(
    file: Annotated[str, typer.Argument(help="JSON Lines, JSON or CSV; - is stdin.")] = "-",
    delete: Annotated[bool, typer.Option("--delete", help="Delete the documents that it names.")] = False,
    mappings: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=FIELD", help="What a column is, such as sku=id or is_private=private."),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that is only text to search.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out.")] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Who may read rows that name no groups.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Show no row to those who are not signed in.")] = False,
    public: Annotated[
        bool, typer.Option("--public", help="Publish the rows that do not say they are private.")
    ] = False,
    no_enrich: NoEnrich = False,
    as_json: AsJson = False,
) -> None:
    """Add or replace documents from a database's export. Exits with 1 if any row was refused."""
    from indexing.jobs.enrichment.job import enrich_if_due
    from indexing.jobs.importing.job import import_rows
    from indexing.jobs.importing.options import ImportOptions
    from indexing.jobs.importing.rows import read_rows
    from indexing.jobs.ranking.job import rank
    from silkline.wiring import open_store

    options = ImportOptions.parse(mappings or (), text or (), ignore or (), group or (), private, public)
    name = "standard input" if file == "-" else file
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        store = open_store(patient=True)
        result = import_rows(store, read_rows(stream, name, delete, options))
    _say_refusals(name, result.errors)
    if as_json:
        print_json(asdict(result))
    else:
        counts = asdict(result) | {"errors": len(result.errors)}
        print(", ".join(f"{count:,} {what.replace('errors', 'refused')}" for what, count in counts.items()) + ".")
    rank(store, only_if_requested=True)
    if not no_enrich:
        enrich_if_due(store, say)
    raise typer.Exit(1 if result.errors else 0)


def _say_refusals(name: str, errors: list[dict[str, object]]) -> None:
    """One message for each cause, since a column can refuse every row."""
    lines_of = defaultdict(list)
    for error in errors:
        lines_of[error["error"]].append(error["line"])
    for cause, lines in lines_of.items():
        where = ", ".join(f"line {line}" for line in lines[:_LINES_NAMED])
        if len(lines) > _LINES_NAMED:
            where += f" and {len(lines) - _LINES_NAMED:,} more"
        say(plain(f"{name}, {where}: {cause}"))
