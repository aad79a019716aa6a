"""The first administrator, by the link that the server prints."""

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
    if not accounts.is_setup_token(store, request.args.get("token", "")):
        abort(403, "This link has been used, or is from an earlier start. Sign in, or use the latest link.")
    if request.method == "POST":
        try:
            accounts.add_user(store, name, request.form.get("password", ""), (), is_admin=True)
        except SilklineError as error:
            problem = str(error)
        else:
            begin_session(accounts.user_named(store, name))
            return done(f"You are signed in as {name}.", "admin.sites.overview_page")
    return render_template("login.html", name=name, problem=problem, is_setup=True), 400 if problem else 200
