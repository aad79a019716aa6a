"""Filling in the app's forms as a browser would."""

import lxml.html

PASSWORD = "correct horse"


def submit(client, page, action=None, **fields):
    """Post to `action`, with the token that `page` carries."""
    token = lxml.html.fromstring(client.get(page).text).cssselect("input[name=csrf]")[0].get("value")
    return client.post(action or page, data={"csrf": token, **fields})


def signed_in(silk, name, password=PASSWORD):
    client = silk.client()
    assert submit(client, "/login", username=name, password=password).status_code == 303
    return client


def fields_of(client, page, action):
    """What a browser would send from the form on `page` whose action holds `action`."""
    (form,) = (form for form in lxml.html.fromstring(client.get(page).text).forms if action in (form.action or ""))
    return dict(form.form_values())
