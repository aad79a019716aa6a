import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from indexing.access import accounts
from indexing.jobs.backup import backup, restore
from indexing.jobs.upkeep import tidy
from tests.forms import PASSWORD, signed_in, submit


@pytest.fixture
def boss(silk):
    accounts.add_user(silk.store, "Boss", PASSWORD, (), is_admin=True)
    return signed_in(silk, "boss")


def cookie(client):
    return client.get_cookie(client.application.config["SESSION_COOKIE_NAME"])


def opens_admin(silk, copied):
    """Whether a copy of a cookie is an administrator's, to another web process."""
    client = silk.client()
    client.set_cookie(copied.key, copied.value)
    return client.get("/admin/pins").status_code == 200


def test_signing_out_ends_that_session_everywhere_and_no_other(silk, boss):
    elsewhere, copied = signed_in(silk, "boss"), cookie(boss)
    assert opens_admin(silk, copied)
    submit(boss, "/", "/logout")
    assert not opens_admin(silk, copied)
    assert opens_admin(silk, cookie(elsewhere))


def test_a_restore_revives_no_session(silk, boss, tmp_path):
    copied = cookie(boss)
    backup(silk.store, tmp_path / "backup.zip")
    submit(boss, "/", "/logout")
    restore(silk.store, tmp_path / "backup.zip", overwrite=True)
    assert not opens_admin(silk, copied)
    assert opens_admin(silk, cookie(signed_in(silk, "boss")))


def test_a_new_password_or_a_new_user_of_the_same_name_ends_sessions(silk, boss):
    accounts.set_password(silk.store, "boss", PASSWORD)
    assert not opens_admin(silk, cookie(boss))
    again = signed_in(silk, "boss")
    accounts.remove_user(silk.store, "boss")
    accounts.add_user(silk.store, "Boss", PASSWORD, (), is_admin=True)
    assert not opens_admin(silk, cookie(again))


def test_a_cookie_from_before_signing_in_is_worth_nothing_after(silk, boss):
    visitor = silk.client()
    visitor.get("/login")
    for client in (visitor, boss):
        before = cookie(client)
        submit(client, "/login", username="boss", password=PASSWORD)
        assert opens_admin(silk, cookie(client)) and not opens_admin(silk, before)


def test_a_session_expires_and_is_tidied_away(silk, boss):
    tidy(silk.store, time.time() + 30 * 86400)
    (session,) = silk.store.sign_ins.all()
    silk.store.sign_ins.put(session.hash, replace(session, expires=time.time()))
    assert not opens_admin(silk, cookie(boss))
    signed_in(silk, "boss")
    tidy(silk.store, time.time() + 31 * 86400)
    assert silk.store.sign_ins.all() == []


def test_a_cookie_that_only_names_its_user_is_a_strangers(silk, boss):
    with boss.session_transaction() as session:
        session.clear()
        session.update(user="boss", stamp=silk.store.users.get("boss").stamp)
    assert not opens_admin(silk, cookie(boss))
    submit(boss, "/login", username="boss", password=PASSWORD)
    assert opens_admin(silk, cookie(boss))


def setup_link(silk, now=None):
    return f"/admin/setup?token={accounts.new_setup_token(silk.store, now or time.time())}"


def test_the_setup_link_makes_one_administrator_however_many_use_it_at_once(silk):
    link, clients = setup_link(silk), [silk.client() for _ in range(4)]
    for client in clients:
        client.get(link)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: submit(clients[n], "/login", link, username=f"u{n}", password=PASSWORD), range(4)))
    assert len(silk.store.users.all()) == 1


def test_the_setup_link_expires_and_never_comes_back(silk, tmp_path):
    assert silk.client().get(setup_link(silk, time.time() - 32 * 86400)).status_code == 403
    link = setup_link(silk)
    backup(silk.store, tmp_path / "backup.zip")
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    accounts.remove_user(silk.store, "boss")
    assert silk.client().get(link).status_code == 403
    restore(silk.store, tmp_path / "backup.zip", overwrite=True)
    assert silk.client().get(link).status_code == 403
