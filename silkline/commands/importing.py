import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from config.logs import say
from silkline.output import AsJson, plain, print_json


def import_file(
    file: Annotated[str, typer.Argument(help="JSON Lines, JSON or CSV; - is stdin.")] = "-",
    delete: Annotated[bool, typer.Option("--delete", help="Delete the documents that it names.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add or replace documents from a database's export. Exits with 1 if any row was refused."""
    from indexing.jobs.importing.job import import_rows
    from indexing.jobs.importing.rows import read_rows
    from indexing.jobs.ranking.job import rank
    from silkline.wiring import open_store

    name = "standard input" if file == "-" else file
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        store = open_store(patient=True)
        result = import_rows(store, read_rows(stream, name, delete))
    rank(store, only_if_requested=True)
    for error in result.errors:
        say(plain(f"{name}, line {error['line']}: {error['error']}"))
    if as_json:
        print_json(asdict(result))
    else:
        counts = asdict(result) | {"errors": len(result.errors)}
        print(", ".join(f"{count:,} {what.replace('errors', 'refused')}" for what, count in counts.items()) + ".")
    raise typer.Exit(1 if result.errors else 0)
