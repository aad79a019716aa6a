from pathlib import Path
from typing import Annotated

import typer


def backup(
    path: Annotated[Path, typer.Argument(help="A new zip file, or a folder to put one in.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", "--force", help="Replace the file.")] = False,
) -> None:
    """Write everything to one portable file. Crawls and searches go on."""
    from indexing.jobs import backup as job
    from silkline.wiring import open_store

    counts = job.backup(open_store(patient=True), path, overwrite)
    print(f"Backed up {counts['pages']:,} pages and {counts['urls']:,} URLs to {path}")
