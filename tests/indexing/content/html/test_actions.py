import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.content.html.actions import action_in_url
from indexing.records.recipe import Recipe
from tests.indexing.content.pages import SITE, read

SECRET = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
ACTING = {
    "any": f"""/logout /logout?x=1 /sign-out /logout.html /Account/LogOff /wiki/logout /docs/logout /konto/abmelden
        /?logout /index.php?page=logout /items/7/delete /items/delete/7 /Items/Edit/7 /delete?id=7 /list?delete=7
        /deleteItem.action /delete.php?id=7 /x?action=trash /x?cmd=removeWidget /x?_method=DELETE /tickets/7/close
        /approve/7 /x?token={SECRET} /x?csrf_token={SECRET} /unsubscribe/{SECRET} /cart/clear /account/delete
        /notifications/mark-all-read /delete-account /docs/7/delete /api/items/delete?id=7 /delete/old-post
        /download?file=a.pdf&action=delete&token={SECRET} /items/2024/delete /x?a=1;action=delete /x?Action=DELETE
        /admin /admin/ /admin/users /app/admin.php /settings /user/settings /account /profile /items/7/%64elete
        /x?go=delete&id=7 /org/create""",
    "WordPress": f"""/wp-admin/ /blog/wp-admin/ /docs/wp-admin/index.php /wp-admin/post-new.php /post-new.php
        /wp-login.php?action=logout&_wpnonce={SECRET} /comment.php?c=1&action=spamcomment /shop/?add-to-cart=7""",
    "MediaWiki": """/index.php?title=A&action=edit /index.php?title=A&veaction=edit /wiki/A?action=watch
        /wiki/Special:Preferences /index.php?title=Special:UserLogout /wiki/Special:MovePage/A /wiki/Special:Upload
        /wiki/Spezial:Einstellungen /wiki/Special:ChangePassword /wiki/A?action=purge /wiki/Special:UserRights/A""",
    "DokuWiki": f"""/doku.php?id=a&do=logout /doku.php?id=a&do=admin /doku.php?do=profile /a?do=edit /a?do=revert
        /a?do=subscribe /doku.php?id=a&sectok={SECRET}""",
    "Confluence": f"""/logout.action /pages/editpage.action?pageId=7 /pages/createpage.action?spaceKey=A
        /pages/removepage.action?pageId=7 /users/viewmysettings.action /admin/console.action
        /wiki/admin/a.action
        /wiki/spaces/A/pages/edit/7 /x.action?atl_token={SECRET} /pages/copypage.action?idOfPageToCopy=7""",
    "Jira": """/secure/DeleteIssue!default.jspa?id=7 /secure/CreateIssue!default.jspa /secure/admin/ViewProjects.jspa
        /secure/AssignIssue.jspa?id=7 /secure/VoteOrWatchIssue.jspa?id=7&vote=vote""",
    "Redmine": """/issues/7/edit /projects/a/issues/new /projects/a/wiki/Start/edit /projects/docs/settings
        /my/account /my/password /issues/7/time_entries/new""",
    "Drupal": f"/user/logout /node/7/edit /node/add/article /?q=node/7/delete /flag/flag/a/7?token={SECRET}",
    "Joomla": f"/administrator/ /index.php?task=article.edit&a_id=7 /index.php?option=com_a&{SECRET}=1",
    "Moodle": f"""/login/logout.php?sesskey={SECRET} /course/view.php?id=7&edit=on /user/preferences.php
        /mod/forum/post.php?reply=7 /mod/forum/post.php?delete=7 /course/edit.php?id=7""",
    "phpBB": """/ucp.php?mode=logout /ucp.php /adm/index.php /posting.php?mode=reply&t=7
        /viewtopic.php?t=7&unwatch=topic /index.php?hash=1a2b3c4d&mark=forums""",
    "Django": "/admin/auth/user/7/change/ /accounts/logout/ /polls/7/vote/ /articles/add/",
    "Rails": "/users/sign_out /posts/new /posts/7/edit /users/edit",
    "SharePoint": """/_layouts/15/SignOut.aspx /_layouts/15/settings.aspx /Lists/A/NewForm.aspx
        /Lists/A/EditForm.aspx?ID=7 /SitePages/A.aspx?Mode=Edit /_layouts/15/Upload.aspx""",
    "GitLab": """/a/b/-/edit/main/README.md /a/b/-/issues/new /-/profile/preferences /a/b/-/settings/ci_cd
        /a/b/-/new/main /a/b/-/wikis/home/edit""",
    "Gitea": "/a/b/_edit/main/a.md /a/docs/_delete/main/a.md /a/handbook/settings /repo/create /a/b/wiki?action=_new",
    "Trac": "/trac/wiki/A?action=edit /trac/prefs /trac/newticket /trac/admin",
    "XWiki": "/xwiki/bin/edit/Main/WebHome /xwiki/bin/delete/Main/A /xwiki/bin/logout/XWiki/XWikiLogout",
    "BookStack": "/books/a/page/b/edit /books/docs/create-page /books/a/page/b/delete /my-account",
}
PAGES = {
    "about acting": """/wiki/Delete /wiki/delete /wiki/Logout /docs/sql-delete.html /how-to-log-out /release-sign-off
        /process/sign-off /api/delete.html /index.php?title=Logout /doku.php?id=logout /doku.php?id=howto:delete
        /blog/new /help/logout /docs/cli/logout /docs/commands/delete/ /usage/delete/ /help/delete-account
        /questions/7/delete-a-file /kb/12/delete-account /2024/05/delete-user/ /blog/2024/05/update /products/new
        /how-to-delete.php /new-starters.aspx /SitePages/Delete.aspx /manual/en/function.delete.php /whats-new
        /display/OPS/Delete /xwiki/bin/view/Main/Delete /search?q=delete /search?q=logout /tag/delete /hr/leave
        /create/index.html /docs/15/update /a/b/src/branch/main/admin/delete.php /wiki/Help:Editing /Delete
        /pages/Delete /articles/reset-password /docs/log-out /x?event=new-year-party /x?mode=markdown""",
    "about administration": """/docs/admin/backup.html /admin/backup.html /docs/admin/ /en/guide/admin/users
        /wiki/Admin /wiki/admin/backup /wiki/Settings /docs/settings /administration/ /admin-guide/ /author/admin/
        /users/admin /index.php?title=User:Admin /doku.php?id=admin:backup /jobs/administrator /admin/rules.pdf
        /departments/admin/ /display/OPS/Settings /profile/jane /user/profile.php?id=7 /accounts/payable
        /index.php/Settings /index.php/Logout""",
    "signed": f"""/files/report.pdf?token={SECRET} /download?id=7&token={SECRET} /get.php?f=7&token={SECRET}
        /attachments/7?token={SECRET} /o/7?X-Amz-Security-Token={SECRET}&X-Amz-Signature={SECRET}
        /list?page_token={SECRET} /list?$skiptoken={SECRET} /pluginfile.php/7/a.docx?token={SECRET}""",
    "reading": """/ /x?action=view /x?action=view&id=7 /x?action=history /x?do=index /x?action=show_post /x?start=20
        /x?mode=list /x?edit=0 /x?annonce=7 /x?archive=2020 /archive/2020 /watch/7 /watch?v=7 /news /newsletter/7
        /address/7 /pages/viewpage.action?pageId=7 /browse/OPS-7 /issues/7 /issues?state=closed /node/7 /updates
        /viewtopic.php?t=7&start=10 /mod/page/view.php?id=7 /Lists/A/DispForm.aspx?ID=7 /wiki/Special:AllPages
        /wiki/Special:RecentChanges /a/b/-/blob/main/edit.md /books/a/page/b /hr/2024/leave /x?sort=new""",
}


def cases(table):
    return [pytest.param(path, id=f"{kind} {path}") for kind, paths in table.items() for path in paths.split()]


def actions(html):
    found = read(f"<title>Page</title><p>{html}</p>", Recipe(signs_in=True))
    assert set(found.actions) <= set(found.follow)
    return {url.removeprefix(SITE): sign for url, sign in found.actions.items()}


@pytest.mark.parametrize("path", cases(ACTING))
def test_a_url_that_acts_is_known_and_its_token_is_not_repeated(path):
    sign = action_in_url(SITE + path)
    assert sign
    assert SECRET not in sign


@pytest.mark.parametrize("path", cases(PAGES))
def test_a_page_is_no_action(path):
    assert action_in_url(SITE + path) == ""


def test_the_phrase_names_the_sign():
    assert action_in_url(f"{SITE}/x?_wpnonce={SECRET}") == "a one-time token (_wpnonce)"
    assert action_in_url(f"{SITE}/x?action=trash") == "the action trash"
    assert action_in_url(f"{SITE}/x?csrf_{SECRET}=1") == "a one-time token"


@given(st.lists(st.sampled_from([*"/?&=;.:-_%7", "delete", "wiki", "Special:", ".php", "r", "action", "é"])))
def test_any_url_gets_an_answer(pieces):
    assert len(action_in_url(f"{SITE}/{''.join(pieces)}")) < 60


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/x/7" data-method="delete">Away with it</a>',
        '<a href="/x/7" data-turbo-method="post">Go</a>',
        '<a href="/x/7" data-confirm="Sure?">Go</a>',
        '<a href="/x/7" onclick="return confirm(\'Sure?\')">Go</a>',
        '<a href="/x/7" onclick="event.preventDefault(); form.submit()">Go</a>',
        '<a href="/x/7" hx-delete="/x/7">Go</a>',
        '<a href="/x/7" title="Delete">✖</a>',
        '<a href="/x/7" aria-label="Sign out"><svg></svg></a>',
        '<a href="/x/7"><i class="fa fa-trash"></i></a>',
        '<a href="/x/7"><img src="a.png" alt="Delete"></a>',
        '<a href="/x/7" rel="nofollow">Sign out</a> <a href="/x/7">Not you?</a>',
    ],
)
def test_markup_tells_that_a_link_acts(link):
    assert list(actions(link)) == ["/x/7"]


@pytest.mark.parametrize(
    "text",
    [
        *("Sign out", "Log out (crawler)", "[delete]", "Delete this page", "Mark all as read", "New topic"),
        *("Close ticket", "Abmelden", "Löschen", "Se déconnecter", "Eliminar", "Удалить", "削除", "My account"),
    ],
)
@pytest.mark.parametrize("path", ["/session/end", "/x.php?i=7&k=2", "/recipes/soup/7"])
def test_text_that_is_only_a_command_tells_that_a_link_acts(path, text):
    assert list(actions(f'<a href="{path}">{text}</a>')) == [path]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/wiki/Delete", "Delete"),
        ("/api/delete.html", "DELETE"),
        ("/index.php?title=Logout", "Logout"),
        ("/doku.php?id=howto:delete", "Delete"),
        ("/?p=7", "Delete"),
        ("/pages/viewpage.action?pageId=7", "Log out"),
        ("/how-to-log-out", "Log out"),
        ("/release-sign-off", "Sign off"),
        ("/usage/delete/", "Delete"),
        ("/administration/", "Administration"),
        ("/node/7", "Delete a mailbox"),
        ("/node/7", "How to sign out"),
        ("/node/7", "Cancel"),
        ("/node/7", "Archive"),
        ("/x?language=Markdown&sort=name", "Markdown"),
        ("/node/7", "New posts"),
    ],
)
def test_a_link_to_a_page_about_a_command_does_not_act(path, text):
    assert actions(f'<a href="{path}">{text}</a>') == {}


def test_a_record_that_is_shown_and_deleted_at_one_url_is_a_page():
    assert actions('<a href="/x/7">Soup</a> <a href="/x/7" data-method="delete" data-confirm="?">Delete</a>') == {}


def test_a_crawl_with_no_credentials_looks_for_no_actions():
    assert read('<a href="/session/end">Sign out</a>').actions == {}


@pytest.mark.parametrize(
    ("path", "acts"),
    [
        ("/items/7/remove.html", True),
        ("/delete.html?id=8", True),
        ("/sql/15/delete.html", False),
        ("/delete.html", False),
    ],
)
def test_a_route_that_ends_in_html_acts_where_it_names_a_record(path, acts):
    assert bool(action_in_url(f"http://a.test{path}")) is acts
