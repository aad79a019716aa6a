"""The `silkline` command."""

import atexit
import gc
import os
import sys

import typer

from config.errors import SilklineError
from silkline.commands import (
    backup,
    crawl,
    engine,
    enrich,
    evaluate,
    importing,
    rank,
    rebuild,
    restore,
    search,
    serve,
    site,
    status,
    up,
    user,
    why,
    worker,
)


def build() -> typer.Typer:
    app = typer.Typer(
        help="A self-hosted search engine. Start with: silkline up https://example.org/",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.command()(up.up)
    app.command()(crawl.crawl)
    app.command()(serve.serve)
    # A query may begin with a dash.
    app.command(context_settings={"ignore_unknown_options": True})(search.search)
    app.command()(status.status)
    app.command()(why.why)
    app.command()(rank.rank)
    app.command()(enrich.enrich)
    app.command("eval")(evaluate.evaluate)
    app.command("import")(importing.import_file)
    app.command()(rebuild.rebuild)
    app.command()(backup.backup)
    app.command()(restore.restore)
    app.command()(worker.worker)
    app.add_typer(user.app, name="user")
    app.add_typer(site.app, name="site")
    app.add_typer(engine.app, name="engine")
    return app


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and nothing here needs them
    gc.set_threshold(50_000)  # imports and pages make many objects, and hardly any cycles
    atexit.register(gc.freeze)  # or the last collection would take a tenth of a second
    try:
        build()(prog_name="silkline")
    except SilklineError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
