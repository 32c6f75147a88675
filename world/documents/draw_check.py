"""A test drawing of an untrusted PDF, in a process of its own that ends itself when it costs too much.

A small PDF can unpack to gigabytes or draw for hours, and PDFium cannot be interrupted. This file is run as a script,
with the PDF on its standard input and the limits as arguments. It imports nothing of portalsim, to start quickly.
"""

import math
import os
import sys
import threading
import time

import psutil
import pypdfium2

DAMAGED, TOO_MANY_PIXELS, TOO_MUCH_MEMORY, TOO_SLOW = range(10, 14)
"""The script's exit statuses, beside 0."""


class _Watchdog(threading.Thread):
    """A thread that ends the process once it passes its limit of memory or its deadline in processor time."""

    def __init__(self, megabytes: float, deadline: float) -> None:
        super().__init__(daemon=True)
        self.megabytes, self.deadline, self._process = megabytes, deadline, psutil.Process()

    def run(self) -> None:
        while self._process.memory_info().rss <= self.megabytes * 2**20:
            if time.process_time() > self.deadline:
                os._exit(TOO_SLOW)
            time.sleep(0.01)
        os._exit(TOO_MUCH_MEMORY)


def _draw_pages(
    content: bytes, pages: float, megapixels: float, megabytes: float, page_seconds: float, seconds: float
) -> int:
    """Draw each page, and return the exit status.

    A file that does not open, or has too many pages, is left for the caller to refuse.
    """
    watchdog = _Watchdog(megabytes, time.process_time() + page_seconds)
    watchdog.start()
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError:
        return 0
    try:
        document.init_forms()
        for index in range(len(document) if len(document) <= pages else 0):
            watchdog.deadline = min(time.process_time() + page_seconds, seconds)
            page = document[index]
            pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            if any(math.prod(each.get_px_size()) > megapixels * 10**6 for each in pictures):
                return TOO_MANY_PIXELS
            page.render(scale=800 / max(page.get_size())).close()
            page.close()
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
        return DAMAGED
    return 0


if __name__ == "__main__":
    os._exit(_draw_pages(sys.stdin.buffer.read(), *map(float, sys.argv[1:])))
