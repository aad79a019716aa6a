"""The first administrator, by the link that the server prints."""

import time

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from config.errors import SilklineError
from indexing.access import accounts
from webapp.accounts import begin_session
from webapp.admin.forms import done
from webapp.services import services

blueprint = Blueprint("setup", __name__)


@blueprint.route("/setup", methods=["GET", "POST"])
def first_administrator() -> ResponseReturnValue:
    store, name, problem = services().store, request.form.get("username", "").strip(), ""
    token = request.args.get("token", "")
    if not accounts.is_setup_token(store, token, time.time()):
        abort(403, "This link has been used, has expired, or is from an earlier start. Sign in, or use a new link.")
    if request.method == "POST":
        try:
            user = accounts.add_first_administrator(store, token, name, request.form.get("password", ""))
        except SilklineError as error:
            problem = str(error)
        else:
            begin_session(user)
            return done(f"You are signed in as {name}.", "admin.sites.overview_page")
    return render_template("login.html", name=name, problem=problem, is_setup=True), 400 if problem else 200
