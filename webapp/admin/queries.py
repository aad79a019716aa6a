"""What visitors look for."""

import csv
import io

from flask import Blueprint, Response, render_template

from indexing.spreadsheets import inert
from webapp.services import services

SHOWN, EXPORTED = 50, 10_000
blueprint = Blueprint("queries", __name__)


@blueprint.get("/queries")
def page() -> str:
    visits = services().store.usage
    return render_template(
        "admin/queries.html", top=visits.top_queries(SHOWN), fruitless=visits.top_queries(SHOWN, True)
    )


@blueprint.get("/queries/<any(top, fruitless):which>.csv")
def export(which: str) -> Response:
    file = io.StringIO("\ufeff")  # or Excel would not take it for UTF-8
    file.seek(0, io.SEEK_END)
    # Quoted throughout, so that a spreadsheet that splits on semicolons cannot cut a formula loose.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(("query", "searches", "clicks", "results"))
    for row in services().store.usage.top_queries(EXPORTED, which == "fruitless"):
        writer.writerow((inert(row.query), row.searches, row.clicks, row.results))
    attachment = {"Content-Disposition": f"attachment; filename={which}-queries.csv"}
    return Response(file.getvalue(), mimetype="text/csv", headers=attachment)
