from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from config.logs import say
from silkline.output import AsJson, plain, print_json, print_table


def evaluate(
    file: Annotated[Path, typer.Argument(help="CSV with query, url and grade columns, or TREC qrels.")],
    queries: Annotated[Path | None, typer.Option(help="For TREC: a query's id and its text on each line.")] = None,
    signals: Annotated[bool, typer.Option(help="Also score it with each signal turned off.")] = True,
    as_json: AsJson = False,
) -> None:
    """Score the ranking on your own judged queries."""
    from indexing.diagnostics.evaluation import Evaluation
    from indexing.diagnostics.judgments import read_judgments
    from silkline.wiring import open_store

    judged = read_judgments(file.read_bytes(), str(file), queries.read_bytes() if queries else None)
    evaluation = Evaluation(open_store(), judged)
    if unknown := evaluation.unknown_pages:
        say(f"{len(unknown):,} judged page(s) are not in the index and count as missed, such as {plain(unknown[0])}")
    whole = evaluation.scores()
    without = dict(evaluation.without_each_signal()) if signals else {}
    if as_json:
        parts = {signal: asdict(scores) for signal, scores in without.items()}
        return print_json({"queries": evaluation.queries, **asdict(whole), "without": parts, "unknown": unknown})
    print(f"{evaluation.queries:,} queries: MRR@10 {whole.mrr:.3f}, nDCG@10 {whole.ndcg:.3f}")
    rows = [(name, f"{whole.mrr - s.mrr:+.3f}", f"{whole.ndcg - s.ndcg:+.3f}") for name, s in without.items()]
    if rows:
        print()
        print_table([("SIGNAL", "ADDS TO MRR", "ADDS TO NDCG"), *rows])
    return None
