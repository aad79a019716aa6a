from pathlib import Path
from typing import Annotated

import typer

from config.logs import say


def restore(
    path: Annotated[Path, typer.Argument(help="A backup, or a folder whose latest backup to take.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", "--force", help="Replace what is there.")] = False,
) -> None:
    """Check a backup, then load it into this engine and prefix."""
    from indexing.jobs import backup as job
    from silkline.wiring import open_store

    counts = job.restore(open_store(patient=True), path, overwrite, say)
    print(f"Restored {counts['pages']:,} pages and {counts['urls']:,} URLs.")
