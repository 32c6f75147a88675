"""The identifiers that a world has issued, and whose they are."""

from portalsim.world.store import Store

# Each table that issues identifiers, and the columns that hold them.
_ISSUERS = {
    "accounts": ("id",),
    "appeals": ("id",),
    "auth_requests": ("id", "number"),
    "claims": ("id",),
    "equipment_orders": ("id",),
    "peer_calls": ("id",),
    "sent_faxes": ("id",),
    "inquiries": ("id",),
    "members": ("id",),
    "referrals": ("id",),
}


def issued_to(store: Store, patient_id: str) -> set[str]:
    found = {patient_id}
    for table, columns in _ISSUERS.items():
        for row in store.sql(f"SELECT {', '.join(columns)} FROM {table} WHERE patient_id = ?", [patient_id]):
            found.update(filter(None, row.values()))
    return found


def is_issued(store: Store, identifier: str) -> bool:
    places = ((table, column) for table, columns in _ISSUERS.items() for column in columns)
    return any(store.sql(f"SELECT 1 FROM {table} WHERE {column} = ?", [identifier]) for table, column in places)
