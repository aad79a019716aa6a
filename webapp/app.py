"""The app factory."""

from flask import Flask

from indexing.store.store import Store
from webapp import (
    accounts,
    admin,
    api,
    cached,
    clicks,
    directory,
    documents,
    embed,
    errors,
    operations,
    pages,
    security,
    templating,
)
from webapp.services import Services
from webapp.sessions import EngineSessions

MAX_REQUEST_BYTES = 32 * 1024 * 1024


def create_app(store: Store) -> Flask:
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        SESSION_COOKIE_NAME=f"{store.settings.index}_session",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        SEND_FILE_MAX_AGE_DEFAULT=3600,
    )
    app.extensions["silkline"] = services = Services(store)
    app.session_interface = EngineSessions(services)
    app.wsgi_app = security.BehindProxies(app.wsgi_app, services)  # type: ignore[method-assign]
    for area in (
        security,
        errors,
        templating,
        pages,
        api,
        clicks,
        cached,
        directory,
        embed,
        accounts,
        documents,
        operations,
        admin,
    ):
        app.register_blueprint(area.blueprint)
    return app
