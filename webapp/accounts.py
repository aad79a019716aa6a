"""Signing in and out."""

import re
import time

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from indexing.access import accounts
from indexing.records.account import User
from webapp import visitor
from webapp.security import check_csrf
from webapp.services import services

blueprint = Blueprint("accounts", __name__)
blueprint.before_request(check_csrf)


def begin_session(user: User) -> None:
    """With a new key and a new form token, so that a cookie known before signing in is worth nothing after."""
    _end_session()
    session.update(user=user.name, key=accounts.begin_session(services().store, user, time.time()))


def _end_session() -> None:
    if "key" in session:
        accounts.end_session(services().store, session["key"])
    session.clear()


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    name, problem, status = request.form.get("username", ""), "", 200
    if request.method == "POST":
        try:
            user = accounts.sign_in(
                services().store, name, request.form.get("password", ""), visitor.client(), time.time()
            )
            problem, status = "That name and password do not match.", 401
        except accounts.Throttled as refusal:
            user, problem, status = None, str(refusal), 429
        if user:
            begin_session(user)
            onward = request.args.get("next", "")
            is_ours = re.fullmatch(r"/(?![/\\])[!-~]*", onward)
            return redirect(onward if is_ours else url_for("pages.home"), 303)
    return render_template("login.html", name=name, problem=problem), status


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    _end_session()
    return redirect(url_for("pages.home"), 303)
