"""Signed-cookie sessions whose key comes from the engine, and only when a request has use for it."""

from flask import Flask, Request, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from itsdangerous import URLSafeTimedSerializer

from config.errors import SilklineError
from webapp.services import Services


class EngineSessions(SecureCookieSessionInterface):
    def __init__(self, services: Services) -> None:
        self._services = services

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if self.get_cookie_name(app) not in request.cookies:
            return self.session_class()
        try:
            return super().open_session(app, request)
        except SilklineError:  # the engine is down, and the view will say so
            return self.session_class()

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self._services.secret, salt="session", serializer=self.serializer)

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure
