from typing import Annotated

import typer

from silkline.output import AsJson, plain, print_json, print_table


def why(
    url: str,
    query: Annotated[str | None, typer.Option(help="Also explain its rank for this query.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say why a URL is or is not in the results."""
    from config.site_url import page_url
    from indexing.diagnostics.explain import explain
    from indexing.diagnostics.why import why as investigate
    from indexing.records.access import OPERATOR
    from indexing.search.visibility.cache import SearchCache
    from indexing.search.visibility.pages import VisiblePages
    from silkline.wiring import open_store

    address = page_url(url)
    store = open_store()
    answer = investigate(store, address)
    explanation = None if query is None else explain(VisiblePages(SearchCache(store), OPERATOR), answer.url, query)
    if as_json:
        return print_json(answer.json() | (explanation.json() if explanation else {}))
    print(f"{answer.url}\n{plain(answer.reason)}\n")
    print_table(answer.rows())
    if explanation:
        print(f"\n{plain(explanation.verdict)}")
        print_table((f"  {part.amount}", part.meaning) for part in explanation.parts)
    return None
