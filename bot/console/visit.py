"""One signed-in request: who is asking, and what they may see."""

import hmac
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlmodel import Session

from bot.console import wording
from bot.console.access import find_pass, form_token
from bot.console.counting import Counter, Result
from bot.console.rendering import render
from bot.console.trials import Trials
from bot.settings import Settings, community_name
from bot.store import Store
from bot.store.references import case_id_of
from bot.store.tables import Case, Community, Event

SIGN_IN_COOKIE = "modgate_session"


class SignInNeededError(Exception):
    """The request has no valid sign-in."""


@dataclass(frozen=True)
class Console:
    """What all requests share."""

    settings: Settings
    store: Store
    clock: Callable[[], datetime]
    trials: Trials
    counter: Counter


@dataclass(frozen=True)
class Visit:
    console: Console
    request: Request
    session: Session  # hides blind proposals
    moderator: str
    communities: list[str]
    now: datetime

    @property
    def settings(self) -> Settings:
        return self.console.settings

    @property
    def form_token(self) -> str:
        return form_token(self.request.cookies[SIGN_IN_COOKIE])

    def community(self, name: str) -> Community:
        """Another team's community looks the same as one that does not exist."""
        own = community_name(name)
        if own not in self.communities:
            raise HTTPException(404)
        return self.session.get_one(Community, own)

    def case(self, code: str) -> Case:
        case = self.session.get(Case, case_id_of(code) or 0)
        if case is None or case.community not in self.communities:
            raise HTTPException(404)
        return case

    def counted(
        self, community: Community, key: Hashable, work: Callable[[Session], Result]
    ) -> Result | None:
        return self.console.counter.result(self.session, community.name, key, work)

    def event(
        self, community: str, kind: str, reason: str = "", case_id: int | None = None
    ) -> Event:
        """The record of a change that this moderator made."""
        return Event(
            community=community,
            at=self.now,
            kind=kind,
            by=self.moderator,
            reason=reason,
            case_id=case_id,
        )

    def page(
        self,
        template: str,
        community: Community | None,
        status_code: int = 200,
        /,
        **values: object,
    ) -> HTMLResponse:
        zone = ZoneInfo(self.settings.of(community.name).timezone if community else "UTC")
        return render(
            template,
            status_code,
            visit=self,
            community=community,
            zone=zone,
            notice=wording.NOTICES.get(self.request.query_params.get("done", "")),
            **values,
        )


def console_of(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


def redirect(path: str, **query: object) -> RedirectResponse:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def _visit(request: Request) -> Iterator[Visit]:
    console, token = console_of(request), request.cookies.get(SIGN_IN_COOKIE, "")
    now = console.clock()
    with console.store.read() as session:
        held = find_pass(session, token, now, is_invitation=False)
        if held is None:
            raise SignInNeededError
        yield Visit(console, request, session, held.moderator, held.communities, now)


Visiting = Annotated[Visit, Depends(_visit, scope="function")]


async def checked_form(request: Request, cookie: str) -> dict[str, str]:
    """The form's fields, if it came from a page that we gave to the holder of `cookie`."""
    form = await request.form(max_files=0, max_fields=1000, max_part_size=2**22)
    fields = {name: str(value) for name, value in form.items()}
    is_ours = hmac.compare_digest(fields.get("csrf", "").encode(), form_token(cookie).encode())
    from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if not cookie or not is_ours or from_elsewhere:
        raise HTTPException(
            403, "This form is out of date. Go back, reload the page and try again."
        )
    return fields


async def _form(request: Request, _: Visiting) -> dict[str, str]:
    if request.method == "GET":
        return {}
    return await checked_form(request, request.cookies[SIGN_IN_COOKIE])


# Every page but sign-in depends on this, whether or not it reads the fields.
signed_in = Depends(_form)
Fields = Annotated[dict[str, str], signed_in]
