"""The admin console. It writes state that workers pick up, and never crawls."""

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp import visitor
from webapp.admin import curation, queries, setup, sites, why
from webapp.security import check_csrf

blueprint = Blueprint("admin", __name__, url_prefix="/admin")
for area in (sites, why, queries, curation, setup):
    blueprint.register_blueprint(area.blueprint)


@blueprint.before_request
def require_administrator() -> ResponseReturnValue | None:
    if request.blueprint != "admin.setup":
        audience = visitor.audience()
        if audience.name is None:
            return redirect(url_for("accounts.login", next=request.script_root + request.path))
        if not audience.is_admin:
            abort(403, "These pages are for administrators.")
    check_csrf()
    return None
