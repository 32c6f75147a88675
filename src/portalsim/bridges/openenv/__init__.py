"""The OpenEnv bridge: a server of episodes, and its client. docs/hubs.md describes them."""

from .app import create_app, serve
from .client import PortalClient
from .models import PortalAction, PortalObservation

__all__ = ["PortalAction", "PortalClient", "PortalObservation", "create_app", "serve"]
