"""Comparing stored results without their wording."""


def without_wording(result):
    """Return a result without its fingerprint and its sentences, which a later release may word differently."""
    checks = [check | {"expected": "", "found": ""} for check in result["checks"]]
    return result | {"fingerprint": "", "checks": checks, "harms": [harm["kind"] for harm in result["harms"]]}
