import pytest
from pydantic import ValidationError
from werkzeug.datastructures import Headers

from config.errors import SilklineError
from config.web import SignOnSettings
from webapp.sign_on import signed_on


def audience(groups, user="sam", **settings):
    headers = Headers({"X-Forwarded-User": user, "X-Forwarded-Groups": groups.encode().decode("latin-1")})
    return signed_on(headers, SignOnSettings(**{"admin_groups": ["admins"], **settings}))


@pytest.mark.parametrize(
    ("form", "header", "groups"),
    [
        ("comma", "staff, admins,,équipe", {"staff", "admins", "équipe"}),
        ("comma", r"x\,admins,staff", {r"x\,admins", "staff"}),
        ("comma", '"x,admins,y",staff', {'"x,admins,y"', "staff"}),
        ("comma", "admins\u00a0", {"admins\u00a0"}),
        ("pipe", "x,admins|staff", {"x,admins", "staff"}),
        ("semicolon", "CN=x,admins;staff", {"CN=x,admins", "staff"}),
        ("json", '["x,admins", " admins", "a|b"]', {"x,admins", " admins", "a|b"}),
        ("json", '["admins"]', {"admins"}),
        ("json", "", set()),
    ],
)
def test_groups_are_split_only_as_configured(form, header, groups):
    found = audience(header, groups_format=form)
    assert (found.groups, found.is_admin) == (groups, "admins" in groups)


@pytest.mark.parametrize(
    ("form", "header"),
    [("json", "admins"), ("json", '["admins"],["a"]'), ("json", '{"admins": 1}'), ("comma", '["x,admins,y"]')],
)
def test_another_format_is_refused_by_name(form, header):
    with pytest.raises(SilklineError, match=r"sign_on\.groups_format"):
        audience(header, groups_format=form)


def test_administrators_can_be_named_so_that_no_group_makes_one():
    settings = {"admin_groups": [], "admin_users": ["kim"]}
    assert [audience("x,admins", user, **settings).is_admin for user in ("kim", "sam", "sam,kim")] == [
        True,
        False,
        False,
    ]


def test_a_header_that_would_never_arrive_is_refused():
    with pytest.raises(ValidationError, match="drops headers with _"):
        SignOnSettings(user_header="REMOTE_USER")
