from typing import Annotated

import typer

from silkline.output import AsJson, plain, print_json

_MATCHED = {"some": " (some words)", "meaning": " (similar meaning)"}


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    page: Annotated[int, typer.Option(min=1)] = 1,
    size: Annotated[int, typer.Option(min=1, max=100, help="Results a page.")] = 10,
    user: Annotated[str | None, typer.Option("--as", help="See what this user sees; - is a stranger.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search from the terminal."""
    from indexing.records.access import OPERATOR
    from indexing.search import answering
    from indexing.search.features.federation import Federation
    from indexing.search.query.request import parse_request
    from indexing.search.visibility.cache import SearchCache
    from indexing.search.visibility.pages import VisiblePages
    from silkline.wiring import open_store

    request = parse_request(q=" ".join(query).encode(errors="replace").decode(), page=page, size=size)
    store, audience = open_store(), OPERATOR
    if user is not None:
        from indexing.access.accounts import audience_of

        audience = audience_of(store, user)
    answer = answering.search(VisiblePages(SearchCache(store), audience), request, Federation())
    if as_json:
        return print_json(answer.json())
    if answer.corrected:
        print(f"Showing results for: {answer.corrected}")
    if answer.relaxed:
        print("These results may lack some of the words.")
    for name, trouble in answer.silent_peers.items():
        print(f"{name} {trouble}.")
    for pin in answer.pinned:
        print(plain(f"{f'Sponsored by {pin.sponsor}' if pin.sponsor else 'Pinned'}: {pin.title} {pin.url}"))
    if (first := answer.answering) and first.quote:
        print(plain(f"“{first.quote.text}”\n  From {first.page.title}\n"))
    print(f"{answer.total:,} {'result' if answer.total == 1 else 'results'}")
    for result in answer.results:
        snippet = "".join(typer.style(plain(text), bold=hit) for text, hit in result.snippet.pieces())
        title = typer.style(plain(result.page.title), fg="blue", bold=True)
        title += _MATCHED.get(result.matched or "", "")
        typer.echo(f"\n{result.position:>2}. {title}\n    {typer.style(result.url, fg='green')}\n    {snippet}")
    return None
