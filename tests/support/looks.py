"""Opening a task in a look, and walking through the pages of its portals."""

import re
from urllib.parse import urljoin, urlsplit

from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.tasks.suites import FIRST_TEST_SEED

from support.office import Office, Snapshot

HELD_OUT = FIRST_TEST_SEED
TABS = {"ehr": "ehr", "modern": "payer-a", "classic": "payer-b", "fax": "fax"}


class InLook(Snapshot):
    """An instance in a look, for `Office`."""

    def __init__(self, task, seed=0, look="drawn"):
        built = self._built = build(catalog.pick(task, seed), seed, look=look)
        self._image = built.world.dump()
        built.world.close()


def pages_of(desk: Office, tab):
    """Yield a page of each kind that links lead to in a tab. Addresses that differ only in ids are of one kind."""
    root = f"{desk.forms.root}{tab}/"
    queue, seen = [root], set()
    for url in queue:
        desk.forms.open(url)
        page = desk.forms.front
        assert desk.forms.status == 200, url
        yield page
        links = [urljoin(page.url, href) for href in page.root.xpath("//a/@href")]
        links += [f"{page.url}?q=1"] * bool(page.root.xpath("//input[@id='q']") and "?" not in page.url)
        for link in links:
            parts = urlsplit(link)
            kind = re.sub(r"[\w.-]*[A-Z\d][\w.-]*", "#", parts.path.removeprefix(root)), parts.query == "q=1"
            if parts.path.startswith(root) and kind not in seen:
                seen.add(kind)
                queue.append(link)
