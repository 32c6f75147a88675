"""Removing API keys and passwords from an error before it is shown or stored."""

import os
import re

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)S?$", re.I)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[^&\s]+|(?<=[?&]api[_-]key=)[^&\s]+")
_MIN_SECRET_LENGTH = 8
"""The fewest characters in a secret. A shorter value is no key, and would match ordinary words."""


def redact(text: str) -> str:
    """Hide what any environment variable named like a secret holds, and credentials in an address."""
    secrets = {value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    for secret in sorted((each for each in secrets if len(each) >= _MIN_SECRET_LENGTH), key=len, reverse=True):
        text = text.replace(secret, "[hidden]")
    return _URL_CREDENTIALS.sub("[hidden]", text)
