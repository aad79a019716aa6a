"""nDCG@10 on SciFact (Wadden et al. 2020), served as a site and scored by `silkline eval`.

python -m benchmarks.scifact FOLDER    with docs.jsonl, queries.tsv and qrels.tsv
"""

import json
import sys
from html import escape
from pathlib import Path

from benchmarks.harness import fresh_silkline, timed
from tests.web import Web, page

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    papers = map(json.loads, (folder / "docs.jsonl").read_text().splitlines())
    routes = {f"/{paper['id']}": page(escape(paper["title"]), escape(paper["text"])) for paper in papers}
    site = Web(routes | {"/": page("Abstracts")})
    site.routes["/sitemap.xml"] = "\n".join(map(site.at, routes))
    with fresh_silkline() as silk:
        silk.with_meaning().crawl(site.url, "--no-enrich")
        timed(silk, "enrich")
        print(silk.run("eval", folder / "qrels.tsv", "--queries", folder / "queries.tsv", "--no-signals"))
