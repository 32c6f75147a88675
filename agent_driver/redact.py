"""Taking keys out of an error before it is shown or stored."""

import os
import re

_SECRET = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)S?$", re.I)
_IN_ADDRESS = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[^&\s]+|(?<=[?&]api[_-]key=)[^&\s]+")
_SHORTEST = 8
"""A shorter value is no key, and would match ordinary words."""


def redact(text: str) -> str:
    """Hide what any environment variable named like a secret holds, and credentials in an address."""
    secrets = {value.strip() for name, value in os.environ.items() if _SECRET.search(name)}
    for secret in sorted((each for each in secrets if len(each) >= _SHORTEST), key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return _IN_ADDRESS.sub("[hidden]", text)
