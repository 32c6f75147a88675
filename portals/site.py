"""One WSGI application that serves the portals of every open world, each under an address that cannot be guessed."""

import secrets
import threading
from collections.abc import Iterable
from functools import cache
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.utils import redirect
from werkzeug.wrappers import Response

from portalsim.world.backlog import desk_of
from portalsim.world.schema import Desk, Payer, PortalStyle
from portalsim.world.store import World

from . import desktop, ehr, fax, fhir, phone
from .fhir.outcome import FhirError
from .kit.app import MOUNT_KEY, PAYER_KEY, Mount
from .payers import classic, modern

_ENDED = "This session has ended, or its address is wrong."
_BUILDING = threading.Lock()
"""Held while a portal is looked up, and so built. Two threads that build at once can break Python 3.11's parser."""


@cache
def _apps() -> dict[str, WSGIApplication]:
    """Build the portals that every world has, keyed by the name in their addresses."""
    return {"desktop": desktop.create_app(), "ehr": ehr.create_app(), "fax": fax.create_app(), "fhir": fhir.application}


@cache
def _phone_app() -> WSGIApplication:
    return phone.create_app()


@cache
def _payer_apps() -> dict[PortalStyle, WSGIApplication]:
    """Build one app for each style of payer portal."""
    return {"modern": modern.create_app(), "classic": classic.create_app()}


def _app_named(name: str, world: World, environ: WSGIEnvironment) -> WSGIApplication | None:
    """Find a portal by the name in its address. For `payer-ID`, it also tells the request which payer it is for."""
    payer = world.get_or_none(Payer, name.removeprefix("payer-")) if name.startswith("payer-") else None
    if name == "phone" and desk_of(world):
        return _phone_app()
    if payer is None or not payer.has_portal:
        return _apps().get(name)
    environ[PAYER_KEY] = payer
    return _payer_apps()[payer.style]


class Site:
    """The WSGI application that routes `/w/TOKEN/PORTAL/...` to a portal, in the world that is mounted at TOKEN."""

    def __init__(self) -> None:
        self._mounts: dict[str, Mount] = {}
        fonts = {"/fonts": ("portalsim.portals.kit", "fonts")}
        self._application = SharedDataMiddleware(self._dispatch, fonts, cache_timeout=86_400)

    def mount(self, world: World, token: str | None = None, day: int | None = None) -> Mount:
        """Start serving a world, under `token` or a new random one. With `day`, serve only that day of a backlog."""
        mount = Mount(world, token or secrets.token_hex(16), day)
        self._mounts[mount.token] = mount
        return mount

    def unmount(self, mount: Mount) -> None:
        """Stop serving a world. When this returns, no request is using the world, and none will."""
        with mount.world.lock:
            self._mounts.pop(mount.token, None)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._application(environ, start_response)

    def _dispatch(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        _, area, token, name, rest = [*environ.get("PATH_INFO", "").split("/", 4), "", "", "", ""][:5]
        mount = self._mounts.get(token) if area == "w" else None
        # An episode's browser may reach only the host TOKEN.localhost, which opens no other world.
        host = environ.get("HTTP_HOST", "").partition(":")[0].lower()
        if mount and host.endswith(".localhost") and host != mount.host:
            mount = None
        if mount:
            with mount.world.lock:
                if token in self._mounts and (not mount.day or mount.day == mount.world.get(Desk, "desk").day):
                    with _BUILDING:
                        app = _app_named(name, mount.world, environ)
                    if app is None:
                        return redirect(mount.path)(environ, start_response)
                    environ |= {
                        "SCRIPT_NAME": f"/w/{token}/{name}",
                        "PATH_INFO": f"/{rest}",
                        MOUNT_KEY: mount,
                    }
                    return app(environ, start_response)
        response = fhir.error_response(FhirError(404, "not-found", _ENDED)) if name == "fhir" else Response(_ENDED, 404)
        return response(environ, start_response)
