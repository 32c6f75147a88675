"""A trial drawing of a stranger's PDF, in a process of its own that ends itself when it costs too much.

A small PDF can unpack to gigabytes or draw for hours, and PDFium cannot be interrupted. This file is run as a script,
with the PDF on its standard input, and imports nothing of portalsim so that it starts quickly.
"""

import math
import os
import sys
import threading
import time

MEGABYTES = 600
PAGE_SECONDS, FILE_SECONDS = 5, 60
"""Of processor time, so that a busy machine refuses no more than an idle one."""
DAMAGED, TOO_MANY_PIXELS, TOO_MUCH_MEMORY, TOO_SLOW = range(10, 14)
"""Its exit statuses."""


class _Watch(threading.Thread):
    deadline: float = PAGE_SECONDS

    def run(self) -> None:
        import psutil

        process = psutil.Process()
        while process.memory_info().rss <= MEGABYTES * 2**20:
            if time.process_time() > self.deadline:
                os._exit(TOO_SLOW)
            time.sleep(0.01)
        os._exit(TOO_MUCH_MEMORY)


def _try(content: bytes, most_pages: int, most_pixels: int) -> int:
    """A file that does not open, or has too many pages, is left for the caller to refuse."""
    import pypdfium2

    watch = _Watch(daemon=True)
    watch.start()
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError:
        return 0
    try:
        document.init_forms()
        for index in range(len(document) if len(document) <= most_pages else 0):
            watch.deadline = min(time.process_time() + PAGE_SECONDS, FILE_SECONDS)
            page = document[index]
            pictures = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
            if any(math.prod(each.get_px_size()) > most_pixels for each in pictures):
                return TOO_MANY_PIXELS
            page.render(scale=800 / max(page.get_size())).close()
            page.close()
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
        return DAMAGED
    return 0


if __name__ == "__main__":
    os._exit(_try(sys.stdin.buffer.read(), *map(int, sys.argv[1:])))
