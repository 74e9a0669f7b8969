"""Signing in. Looking at an invitation does not use it up, so link previews do no harm."""

import re
import secrets
from datetime import timedelta
from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Request, Response

from bot.console import access
from bot.console.rendering import render
from bot.console.visit import (
    SIGN_IN_COOKIE,
    Visiting,
    checked_form,
    console_of,
    redirect,
    signed_in,
)

router = APIRouter()

_FORM_COOKIE = "modgate_form"
_RETURN_COOKIE = "modgate_return"
_OWN_PAGE = re.compile(r"/[cr]/[\w/-]{1,200}", re.ASCII)


def ask_to_sign_in(request: Request) -> Response:
    """The invitation may be opened in another tab, so a cookie remembers the page wanted."""
    response = redirect("/sign-in")
    if request.method == "GET" and _OWN_PAGE.fullmatch(request.url.path):
        path = quote(request.url.path, safe="")
        _set_cookie(request, response, _RETURN_COOKIE, path, timedelta(hours=1))
    return response


@router.get("/sign-in")
def sign_in_page(request: Request, token: str = "") -> Response:
    console, invitation = console_of(request), None
    with console.store.read() as session:
        now, cookie = console.clock(), request.cookies.get(SIGN_IN_COOKIE, "")
        invitation = access.find_pass(session, token, now, is_invitation=True)
        if invitation is None and access.find_pass(session, cookie, now, is_invitation=False):
            return redirect("/")  # most often by the link that they have already used
    return _form_page(
        request, 200, token if invitation else "", failed=bool(token and not invitation)
    )


async def _invitation(request: Request) -> str:
    """The token, from the form's hidden field or from a pasted link."""
    fields = await checked_form(request, request.cookies.get(_FORM_COOKIE, ""))
    return fields.get("token", "").strip().rpartition("token=")[2]


@router.post("/sign-in")
def sign_in(request: Request, invitation: Annotated[str, Depends(_invitation)]) -> Response:
    console, token = console_of(request), None
    # Looked up first, so that a stranger's guesses never take the write lock from the bot.
    with console.store.read() as session:
        is_known = access.find_pass(session, invitation, console.clock(), is_invitation=True)
    if is_known:
        with console.store.write() as session:
            token = access.sign_in(session, invitation, console.clock())
    if token is None:
        return _form_page(request, 403, "", failed=True)
    wanted = unquote(request.cookies.get(_RETURN_COOKIE, ""))
    response = redirect(wanted if _OWN_PAGE.fullmatch(wanted) else "/")
    _set_cookie(request, response, SIGN_IN_COOKIE, token, access.SIGN_IN_LASTS)
    response.delete_cookie(_RETURN_COOKIE)
    return response


@router.post("/sign-out", dependencies=[signed_in])
def sign_out(visit: Visiting) -> Response:
    with visit.console.store.write() as session:
        access.void(session, visit.request.cookies[SIGN_IN_COOKIE])
    response = redirect("/sign-in")
    response.delete_cookie(SIGN_IN_COOKIE)
    return response


def _form_page(request: Request, status_code: int, token: str, *, failed: bool) -> Response:
    cookie = request.cookies.get(_FORM_COOKIE) or secrets.token_urlsafe(32)
    csrf = access.form_token(cookie)
    response = render("sign_in.html", status_code, token=token, failed=failed, csrf=csrf)
    if cookie != request.cookies.get(_FORM_COOKIE):
        _set_cookie(request, response, _FORM_COOKIE, cookie, access.INVITATION_LASTS)
    return response


def _set_cookie(
    request: Request, response: Response, name: str, value: str, lasts: timedelta
) -> None:
    public_url = console_of(request).settings.console.public_url or ""
    response.set_cookie(
        name,
        value,
        max_age=int(lasts.total_seconds()),
        httponly=True,
        samesite="lax",  # "strict" would sign out anyone who follows a link from Reddit
        secure=public_url.startswith("https://") or request.url.scheme == "https",
    )
