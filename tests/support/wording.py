"""A stored result with its wording left out."""


def without_wording(result):
    """A result's grade, less its fingerprint and the sentences that tell it, which a later release may put better."""
    checks = [check | {"expected": "", "found": ""} for check in result["checks"]]
    return result | {"fingerprint": "", "checks": checks, "harms": [harm["kind"] for harm in result["harms"]]}
