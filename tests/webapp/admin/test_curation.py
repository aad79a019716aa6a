import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexing.access import accounts
from tests.forms import PASSWORD, signed_in, submit

CATEGORIES = "/admin/categories"
VERSIONS = {
    "categories": [{"name": "People", "description": word} for word in ("first", "second", "third")],
    "pins": [{"keywords": word, "url": "https://a.test/"} for word in ("first", "second", "third")],
    "synonyms": [{"words": f"word, {word}"} for word in ("first", "second", "third")],
}


@pytest.fixture
def admin(silk):
    accounts.add_user(silk.store, "boss", PASSWORD, (), is_admin=True)
    return signed_in(silk, "boss")


def keys(admin, page):
    return re.findall(r"edit=(\w+)", admin.get(page).text)


def categories(silk):
    return {category.name: category.description for category in silk.store.categories.all()}


def test_a_category_takes_no_name_that_exists(silk, admin):
    silk.configure('category = [{name = "Filed"}]')
    submit(admin, CATEGORIES, name="Équipe/A", description="kept")
    submit(admin, CATEGORIES, name="Other")
    other = keys(admin, CATEGORIES)[0]
    for name in ("Équipe/A", "équipe / a/", "E\u0301quipe/A"):
        for replaces in ("", other):
            refusal = submit(admin, CATEGORIES, name=name, description="typed", replaces=replaces)
            assert refusal.status_code == 409 and "exists already" in refusal.text and "typed" in refusal.text
    assert "configuration file, which wins" in submit(admin, CATEGORIES, name="FILED").text
    assert categories(silk) == {"Équipe/A": "kept", "Other": ""}
    submit(admin, CATEGORIES, name="OTHER", replaces=other)
    assert categories(silk) == {"Équipe/A": "kept", "OTHER": ""}


@pytest.mark.parametrize("kind", VERSIONS)
def test_an_older_tab_undoes_no_change_and_no_deletion(silk, admin, kind):
    page, table, (first, second, third) = f"/admin/{kind}", getattr(silk.store, kind), VERSIONS[kind]
    submit(admin, page, **first)
    (old,) = keys(admin, page)
    assert submit(admin, page, **first).status_code == 409
    assert submit(admin, page, replaces=old, **first).status_code == 303
    assert submit(admin, page, replaces=old, **second).status_code == 303
    assert submit(admin, page, replaces=old, **third).status_code == 409
    assert submit(admin, page, f"{page}/{old}/delete").status_code == 409
    assert "changed or deleted" in admin.get(f"{page}?edit={old}").text
    (kept,) = table.all()
    assert "second" in str(kept)

    (new,) = keys(admin, page)
    submit(admin, page, f"{page}/{new}/delete")
    assert submit(admin, page, replaces=new, **third).status_code == 409
    assert table.all() == []


def test_of_several_renames_at_once_one_is_kept(silk, admin):
    submit(admin, CATEGORIES, name="People")
    (key,), tabs = keys(admin, CATEGORIES), [signed_in(silk, "boss") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda n: submit(tabs[n], CATEGORIES, name=n, replaces=key).status_code, range(4)))
    assert sorted(statuses) == [303, 409, 409, 409]
    assert list(categories(silk)) == [str(statuses.index(303))]
