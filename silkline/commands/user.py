import sys
from dataclasses import replace
from typing import Annotated

import typer

from config.logs import say
from silkline.output import AsJson, print_json, print_table

app = typer.Typer(help="Local accounts and API tokens.", no_args_is_help=True)
Groups = Annotated[list[str] | None, typer.Option("--group", "--groups", help="Repeat it, or use commas.")]


@app.command()
def add(
    name: str,
    groups: Groups = None,
    admin: Annotated[bool, typer.Option("--admin", help="May use /admin, and sees every page.")] = False,
    password: Annotated[bool, typer.Option(help="With none, the account is for tokens alone.")] = True,
) -> None:
    """Add a user. The password is asked for, or read from stdin."""
    from indexing.access.accounts import add_user
    from silkline.wiring import open_store

    add_user(open_store(), name, _password() if password else None, _names(groups), admin)
    print(f"Added {name}.")


@app.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users."""
    from silkline.wiring import open_store

    users = sorted(open_store().users.all(), key=lambda user: user.name)
    if as_json:
        print_json([{"name": user.name, "groups": user.groups, "admin": user.is_admin} for user in users])
    else:
        rows = ((user.name, ", ".join(user.groups), "yes" if user.is_admin else "") for user in users)
        print_table([("USER", "GROUPS", "ADMIN"), *rows])


@app.command("set")
def set_user(
    name: str,
    groups: Groups = None,
    admin: Annotated[bool | None, typer.Option(help="May use /admin, and sees every page.")] = None,
) -> None:
    """Change a user's groups (--group "" for none) or role, at once."""
    from indexing.access.accounts import change_user
    from silkline.wiring import open_store

    change_user(
        open_store(),
        name,
        lambda user: replace(
            user,
            groups=user.groups if groups is None else _names(groups),
            is_admin=user.is_admin if admin is None else admin,
        ),
    )
    print(f"Changed {name}.")


@app.command()
def password(name: str) -> None:
    """Set a new password, which signs the user out everywhere."""
    from indexing.access.accounts import set_password
    from silkline.wiring import open_store

    set_password(open_store(), name, _password())
    print(f"Changed the password of {name}.")


@app.command()
def remove(name: str) -> None:
    """Remove a user, which ends their sessions and tokens."""
    from indexing.access.accounts import remove_user
    from silkline.wiring import open_store

    remove_user(open_store(), name)
    print(f"Removed {name}.")


@app.command()
def token(
    name: str,
    write: Annotated[bool, typer.Option("--write", help="May also add and delete documents.")] = False,
) -> None:
    """Print a new API token, which sees what the user sees."""
    from indexing.access.accounts import issue_token
    from silkline.wiring import open_store

    print(issue_token(open_store(), name, write))
    say("It is shown only this once. Send it as: Authorization: Bearer TOKEN")


@app.command()
def revoke(name: str) -> None:
    """Revoke all of a user's tokens."""
    from indexing.access.accounts import revoke_tokens
    from silkline.wiring import open_store

    print(f"Revoked {revoke_tokens(open_store(), name)} token(s).")


def _password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


def _names(groups: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, ",".join(groups or ()).split(",")))))
