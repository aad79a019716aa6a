from silkline.commands.options import DEFAULT_HOST, DEFAULT_PORT, Host, Port


def serve(host: Host = DEFAULT_HOST, port: Port = DEFAULT_PORT) -> None:
    """Serve the search page and the API."""
    from silkline.server import Server, check_port
    from silkline.wiring import open_store, stop_with_parent

    stop_with_parent()
    check_port(host, port)
    Server(open_store(), host, port).run()
