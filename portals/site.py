"""One WSGI application that serves every open world, each under an address that cannot be guessed."""

import secrets
from collections.abc import Iterable
from functools import cache
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.shared_data import SharedDataMiddleware
from werkzeug.utils import redirect
from werkzeug.wrappers import Response

from portalsim.world.store import World

from . import desktop, ehr, fax, fhir, payer_a, payer_b
from .fhir.outcome import Fault
from .kit.app import MOUNT_KEY, Mount

_GONE = "This session has ended, or its address is wrong."


@cache
def _apps() -> dict[str, WSGIApplication]:
    portals = {"desktop": desktop, "ehr": ehr, "payer-a": payer_a, "payer-b": payer_b, "fax": fax}
    return {name: each.create_app() for name, each in portals.items()} | {"fhir": fhir.application}


class Site:
    def __init__(self) -> None:
        self._mounts: dict[str, Mount] = {}
        fonts = {"/fonts": ("portalsim.portals.kit", "fonts")}
        self._application = SharedDataMiddleware(self._dispatch, fonts, cache_timeout=86_400)

    def mount(self, world: World, token: str | None = None) -> Mount:
        mount = Mount(world, token or secrets.token_hex(16))
        self._mounts[mount.token] = mount
        return mount

    def unmount(self, mount: Mount) -> None:
        """When this returns, no request is using the world, and none will."""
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
        if mount and name not in _apps():
            return redirect(mount.path)(environ, start_response)
        if mount:
            with mount.world.lock:
                if token in self._mounts:
                    environ |= {
                        "SCRIPT_NAME": f"/w/{token}/{name}",
                        "PATH_INFO": f"/{rest}",
                        MOUNT_KEY: mount,
                    }
                    return _apps()[name](environ, start_response)
        gone = fhir.refusal(Fault(404, "not-found", _GONE)) if name == "fhir" else Response(_GONE, 404)
        return gone(environ, start_response)
