from typing import Annotated

import typer

from silkline.output import AsJson, plain, print_json


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    page: Annotated[int, typer.Option(min=1)] = 1,
    size: Annotated[int, typer.Option(min=1, max=100, help="Results a page.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search from the terminal."""
    from indexing.search.corpus import Library
    from indexing.search.results import Question
    from indexing.search.searcher import Searcher
    from silkline.wiring import open_store

    question = Question(" ".join(query), page, size)
    answer = Searcher(Library(open_store()).corpus()).search(question)
    if as_json:
        return print_json(answer.json())
    if answer.corrected:
        print(f"Showing results for: {answer.corrected}")
    if answer.relaxed:
        print("Few or no pages have all of the words, so these may lack some.")
    print(f"{answer.total:,} {'result' if answer.total == 1 else 'results'}")
    for result in answer.results:
        snippet = "".join(typer.style(plain(text), bold=hit) for text, hit in result.snippet.pieces())
        title = typer.style(plain(result.page.title), fg="blue", bold=True)
        typer.echo(
            f"\n{result.position:>2}. {title}\n    {typer.style(result.url, fg='green')}\n    {snippet}"
        )
    return None
