from typing import Annotated

import typer

from silkline.output import AsJson, plain, print_json, print_table

_SHOWN_CHARACTERS = 600


def why(
    url: str,
    query: Annotated[str | None, typer.Option(help="Also explain its rank for this query.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say why a URL is or is not in the results."""
    from config.site_url import site_url
    from indexing.search.corpus import Library
    from indexing.search.explain import explain
    from indexing.search.why import why as investigate
    from silkline.wiring import open_store

    address = site_url(url)
    store = open_store()
    answer = investigate(store, address)
    explanation = None if query is None else explain(Library(store).corpus(), answer.url, query)
    facts = answer.json()
    if as_json:
        return print_json(facts | (explanation.json() if explanation else {}))
    print(f"{answer.url}\n{plain(answer.reason)}\n")
    skipped = ("url", "reason", "indexed", "other_text", *(("text",) if explanation else ()))
    print_table(
        (_label(name), _shown(v)) for name, v in facts.items() if name not in skipped and v not in (None, [])
    )
    if explanation:
        print(f"\n{plain(explanation.verdict)}")
        print_table((f"  {part.amount}", part.meaning) for part in explanation.parts)
    return None


def _label(name: str) -> str:
    return {"pagerank": "PageRank", "robots": "robots.txt"}.get(name, name.replace("_", " ").capitalize())


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f} times the average"
    text = " ".join((", ".join(value) if isinstance(value, list) else str(value)).split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} ... (--json has it all)"
