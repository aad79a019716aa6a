import typer

from config.logs import say
from silkline.output import AsJson, print_json

app = typer.Typer(help="Start, stop or look at the local search engine.", no_args_is_help=True)


@app.command()
def start(as_json: AsJson = False) -> None:
    """Install and start the local engine, unless it is running or a cluster is named."""
    from config.settings import load_settings
    from silkline.wiring import with_engine

    with_engine(load_settings())
    status(as_json)


@app.command()
def stop(as_json: AsJson = False) -> None:
    """Stop the local engine. Its data stays."""
    from config.settings import load_settings
    from silkline import node

    settings = load_settings()
    stopped = node.stop(settings.home)
    if settings.elasticsearch.url:
        say("The cluster that the settings name is not Silkline's to stop.")
    if as_json:
        print_json({"url": None, "running": False, "stopped": stopped})
    else:
        print("The local search engine has stopped." if stopped else "No local search engine was running.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the engine is running, and where. Exits with 3 if it is not."""
    from config.settings import load_settings
    from indexing.store.connection import connect, server_name
    from silkline import node
    from silkline.wiring import with_engine

    settings = load_settings()
    local = None if settings.elasticsearch.url else node.find(settings.home)
    if local is None and not settings.elasticsearch.url:
        stopped = {"url": None, "running": False, "local": True}
        print_json(stopped) if as_json else print("The local search engine is not running.")
        raise typer.Exit(3)
    client = connect(with_engine(settings).elasticsearch)
    name = server_name(client)
    if as_json:
        pid = local and local.pid
        print_json({"url": client.address, "running": True, "local": local is not None, "server": name, "pid": pid})
    else:
        print(f"{name} is running at {client.address}" + (f" (process {local.pid})" if local else ""))
