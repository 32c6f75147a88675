"""Check from outside that each value in an exported reply is in that sample's request.

    python tools/grounding.py SAMPLES.jsonl... [--workers N] [--cache DIR] [--corrupt | --strip-notes]

It shares no code with the exporter, and reads only the samples and the pixels of their screenshots, with Tesseract.

A value is any date, time, phone number, amount, number or identifier that a reply types, sends, says or notes; each
word of a typed entry of up to four words; each name in a longer entry or in a note; and a quotation of the handbook.
The inputs of "Worked out from" stand in for its result. A value is sought in the task, in tool replies, in earlier
words, and then on the screenshots, which are read in more ways only while it is missing. Earlier words count only if
an earlier sample of the file wrote them and the value is found for that sample too. The system prompt and earlier
actions count for nothing. On a screenshot a letter may pass for a digit that it resembles, but no digit for another.

Limits: a value is found wherever it stands, so a small number or a common word is often found by chance, and another
patient's value passes. Clicks, labels without an identifier, and URLs are not checked. A value that is
listed may be a miss of the OCR, so look at the screenshots. An episode's samples must be together and in order.
"""

import argparse
import base64
import ctypes
import io
import json
import os
import random
import re
import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from ctypes.util import find_library
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, lru_cache
from hashlib import sha256
from itertools import groupby, permutations, product
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

import numpy as np
from PIL import Image, ImageFilter, ImageOps

Json = dict[str, Any]
Value = tuple[str, str]  # Its kind and its text.

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
DATE = rf"\d\d?/\d\d?/\d{{4}}|\d{{4}}-\d\d-\d\d|\d\d?[- ]{MONTH}[- ]\d{{4}}|{MONTH} \d\d?, \d{{4}}"
DATE_FORMATS = (
    "%m/%d/%Y",
    "%Y-%m-%d",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%m%d%Y",
    "%Y%m%d",
)
TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[AP]M\b)?"
VALUE = re.compile(
    rf"(?P<date>{DATE})T?|(?P<time>{TIME})(?:Z|[-+]\d\d:00)?|(?P<phone>\(?\b\d{{3}}\)?[- ]\d{{3}}-\d{{4}})"
    r"|(?P<amount>(?:\d{1,3}(?:,\d{3})+|\d+)\.\d+|\d{1,3}(?:,\d{3})+\b)|(?P<number>\d{1,3}(?![a-z]*\d))"
    r"|(?P<identifier>\d{4,5}-\d\b|(?:[a-z]+-(?=\d+\b(?!-\d)))?[a-z]*\d[a-z\d]*(?:\.\d[a-z\d]*)?)",
    re.IGNORECASE,
)
NAME = re.compile(r"(?<=[a-zA-Z,] )[A-Z][A-Za-z]{2,}\b")
WORKED = re.compile(r"Worked out from (.+): (.+?)\.(?= |$)", re.MULTILINE)
QUOTE = re.compile(r'The handbook says: "(.+)"')
CONTROL = re.compile(r'[A-Z][a-z ]+ "[^"]+"\.$')  # Such as: Click the field "Line 1 payment".
STOCK = re.compile(r"\(This screen is no longer shown\.\)|You have already begun\..*")
ALIKE = ("0oqd@", "1li|!]t", "2z", "5s$", "6g", "8b", "e£€", "7/")
PASSES = ((2, 11, False), (3, 11, False), (3, 60, True), (1.5, 400, False))  # Scale, gap, and whether to clean up.


def values(text: str) -> list[Value]:
    return [(str(match.lastgroup), match[str(match.lastgroup)]) for match in VALUE.finditer(text)]


def parse(text: str, formats: tuple[str, ...] = DATE_FORMATS) -> datetime | None:
    for form in formats:
        try:
            return datetime.strptime(text, form)
        except ValueError:
            continue
    return None


def spellings(kind: str, text: str) -> set[str]:
    if (kind == "date" or re.fullmatch(r"\d{8}", text)) and (day := parse(text)) and 1900 < day.year < 2100:
        padded = {day.strftime(form) for form in (*DATE_FORMATS, "%m/%d/%y", "%m-%d-%Y")}
        return {text} | padded | {re.sub(r"\b0(?=\d\b)", "", one) for one in padded}
    if kind == "time" and (at := parse(text, ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M%p"))):
        return {text} if at.second else {text, f"{at:%H:%M}", f"{at:%H:%M:%S}", f"{at:%I:%M %p}".lstrip("0")}
    if (kind == "phone" or text.isdigit()) and len(digits := re.sub(r"\D", "", text)) == 10:
        return {digits, f"{digits[:3]}) {digits[3:6]}-{digits[6:]}", f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"}
    if kind == "amount" or re.fullmatch(r"[1-9]\d{0,5}|0", text):
        number = float(text.replace(",", ""))
        forms = (f"{number:{comma}.{places}f}" for comma in ("", ",") for places in range(4))
        return {text} | {form for form in forms if float(form.replace(",", "")) == number}
    return {text, text.replace(".", ""), re.sub(r"^([A-Z]\d\d)(\w{1,4})$", r"\1.\2", text)}  # A diagnosis has a point.


@lru_cache(maxsize=8192)
def pattern(value: Value, loose: bool) -> re.Pattern[str]:
    def character(one: str) -> str:
        if not one.isalnum():
            return r"[\W_]{0,3}"
        return f"[{re.escape(next((group for group in ALIKE if one in group), one))}] ?"

    kind, text = value
    forms = [
        "".join(map(character, form.lower())).removesuffix(" ?") if loose and len(form) > 3 else re.escape(form)
        for form in spellings(kind, " ".join(text.split()))
    ]
    body = "|".join(forms).replace(r"\ ", r"\s+")
    if kind in ("word", "name", "quotation"):
        return re.compile(rf"(?<![a-z])(?:{body})(?![a-z])", re.IGNORECASE)
    before = r"(?<![a-wyz])" if kind in ("identifier", "number") and not loose else ""
    after = r"(?![a-z])" if kind == "identifier" and not loose else ""
    start = r"(?<!\d)(?<!\d[.,])" if text[0].isdigit() or kind != "identifier" else ""
    end = r"(?![.,]\d)" if kind in ("amount", "number") else ""
    return re.compile(rf"{before}{start}(?:{body}){after}{end}(?!\d)", re.IGNORECASE)


@lru_cache(maxsize=8192)
def undated(text: str) -> str:
    return re.sub(rf"{DATE}|{TIME}", " ", text, flags=re.IGNORECASE)


def holds(text: str, value: Value, loose: bool = False) -> bool:
    return bool(pattern(value, loose).search(undated(text) if value[0] in ("number", "amount") else text))


def rules(ink: np.ndarray, least: int = 18) -> np.ndarray:
    """Mark the upright runs of ink that are too long to be part of a letter."""
    above = np.cumsum(np.pad(ink, ((least, least - 1), (0, 0))), axis=0, dtype=np.int16)
    full = np.cumsum(np.pad(above[least:] - above[:-least] == least, ((1, 0), (0, 0))), axis=0, dtype=np.int16)
    return full[least:] != full[:-least]


def boxes(ink: np.ndarray, gap: int, left: int = 0, top: int = 0) -> Iterator[tuple[int, int, int, int]]:
    """Cut at blank rows, and at blank columns wider than the gap, until nothing more can be cut."""
    for axis, least in ((1, 1), (0, gap)):
        marks = np.flatnonzero(ink.any(axis=axis))
        runs = np.split(marks, np.flatnonzero(np.diff(marks) > least + 1) + 1) if len(marks) else []
        if len(runs) != 1 or runs[0][-1] - runs[0][0] + 1 < ink.shape[1 - axis]:
            for start, stop in ((int(run[0]), int(run[-1]) + 1) for run in runs):
                if axis and stop - start > 6:
                    yield from boxes(ink[start:stop], gap, left, top + start)
                elif not axis:
                    yield from boxes(ink[:, start:stop], gap, left + start, top)
            return
    yield left, top, left + ink.shape[1], top + ink.shape[0]


def pieces(url: str, gap: int) -> list[tuple[int, Image.Image]]:
    """Cut a screenshot into phrases, so that one that recurs is read only once. Each comes after its left edge."""
    image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])) if url.startswith("data:") else url)
    grey = np.asarray(image := image.convert("L")).astype(np.int16)
    ink = np.abs(np.diff(grey, axis=1, prepend=grey[:, :1])) > 40
    ink &= ~rules(ink)
    return [
        (x, image.crop((x - 2, y - 2, right + 1, low + 2))) for x, y, right, low in boxes(ink, gap) if right > x + 2
    ]


def prepare(piece: Image.Image, scale: float, clean: bool) -> Image.Image:
    """Enlarge a piece, as dark text on white. Cleaning also rubs out a scanned table's lines, and thresholds."""
    grey = np.asarray(piece if np.median(piece) > 127 else ImageOps.invert(piece))
    if clean:
        grey = np.where(rules(grey < 200) | rules(grey.T < 200).T, 255, grey).astype(np.uint8)
    flat = ImageOps.expand(Image.fromarray(grey), 6, int(np.median(grey)))
    large = flat.resize((int(flat.width * scale), int(flat.height * scale)), Image.Resampling.BICUBIC)
    return large.filter(ImageFilter.GaussianBlur(1)).point(lambda v: 255 * (v > 160)) if clean else large


@cache
def tesseract() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    """Load Tesseract's library, since starting its program costs as much as reading twenty phrases."""
    os.environ["OMP_THREAD_LIMIT"] = "1"
    library = ctypes.CDLL(find_library("tesseract") or "libtesseract.so.5")
    library.TessBaseAPICreate.restype = library.TessBaseAPIRect.restype = ctypes.c_void_p
    engine = ctypes.c_void_p(library.TessBaseAPICreate())
    if library.TessBaseAPIInit3(engine, None, b"eng"):
        raise RuntimeError("Tesseract has no data for English")
    for name, setting in ((b"tessedit_do_invert", b"0"), (b"user_defined_dpi", b"200"), (b"debug_file", b"/dev/null")):
        library.TessBaseAPISetVariable(engine, name, setting)
    return library, engine


def recognise(image: Image.Image) -> str:
    library, engine = tesseract()
    address = library.TessBaseAPIRect(engine, image.tobytes(), 1, image.width, 0, 0, *image.size)
    text = ctypes.string_at(address).decode() if address else ""
    library.TessDeleteText(ctypes.c_void_p(address))
    return " ".join(text.split())


class Screen:
    """One way of reading a screenshot, which goes only as far as a value needs."""

    def __init__(self, url: str, way: tuple[float, int, bool], folder: Path) -> None:
        self.scale, gap, self.clean = way
        self.pieces = [
            (
                left,
                piece,
                folder / sha256(f"{self.scale, self.clean, piece.size}".encode() + piece.tobytes()).hexdigest(),
            )
            for left, piece in pieces(url, gap)
        ]
        self.known = {file: file.read_text("utf-8") for _, _, file in self.pieces if file.exists()}

    def text(self) -> str:
        """Return what has been read, by rows and then by columns, which keeps a wrapped cell together."""
        columns = [sorted(self.pieces, key=lambda one: (one[0] + shift) // 8) for shift in (0, 4)]
        return " ".join(self.known.get(file, "(unread)") for order in (self.pieces, *columns) for _, _, file in order)

    def read_for(self, value: Value) -> None:
        width = 7 * len(value[1])
        for _, piece, file in sorted(self.pieces, key=lambda one: (one[1].width < min(0.7 * width, 300), one[1].width)):
            if file not in self.known:
                self.known[file] = recognise(prepare(piece, self.scale, self.clean))
                (draft := file.with_suffix(f".{os.getpid()}")).write_text(self.known[file], "utf-8")
                draft.replace(file)
                if holds(self.known[file], value, loose=True):
                    return


screen = lru_cache(maxsize=128)(Screen)


@dataclass
class Request:
    texts: list[tuple[str, str]] = field(default_factory=list)
    earlier: dict[str, "Request"] = field(default_factory=dict)  # Each earlier line, and the request that it answered.
    screens: list[str] = field(default_factory=list)
    results: str = ""  # What its own reply works out.
    found: dict[Value, str | None] = field(default_factory=dict)

    def find(self, value: Value, args: argparse.Namespace) -> str | None:
        if value not in self.found:
            self.found[value] = next(self.places(value, args), None)
        return self.found[value]

    def places(self, value: Value, args: argparse.Namespace) -> Iterator[str]:
        yield from (place for place, text in self.texts if holds(text, value))
        for line, writer in self.earlier.items():
            if holds(line, value) and (holds(writer.results, value) or writer.find(value, args)):
                yield "note or earlier words"
        for way, read in product(PASSES[: args.passes], (False, True)):
            for one in (screen(url, way, args.cache) for url in reversed(self.screens)):
                if read:
                    one.read_for(value)
                if holds(text := one.text(), value):
                    yield "screenshot exactly"
                if holds(text, value, loose=True):
                    yield "screenshot with OCR confusions"


def split(message: Json) -> tuple[list[str], str]:
    """Return the lines of a reply's words and notes, and its action."""
    words, *action = re.split(r"^Action:", message.get("content") or "", maxsplit=1, flags=re.MULTILINE)
    return [line.strip() for line in re.split(r"\n|(?=<memory>)", words) if line.strip()], "".join(action)


def request_of(messages: list[Json], writers: dict[str, Request], notes: bool) -> Request:
    request, lines = Request(), []
    for message in messages:
        content = message.get("content") or ""
        if message["role"] == "assistant":
            lines += split(message)[0]
        elif message["role"] != "system":
            for part in [{"text": content}] if isinstance(content, str) else content:
                if "image_url" in part:
                    request.screens.append(part["image_url"]["url"])
                    continue
                text, _, pad = STOCK.sub("", part["text"]).partition("Your scratchpad:")
                lines += [f"<memory>{line[2:]}</memory>" for line in pad.splitlines() if line.startswith("- ")]
                request.texts.append(("tool reply" if message["role"] == "tool" else "task", text.replace("\\n", " ")))
    request.earlier = {line: writers[line] for line in lines if line in writers and (notes or "<memory>" not in line)}
    return request


def leaves(data: Any, path: str = "") -> Iterator[str]:
    """Yield what a call sends, but for URLs and the labels that it gives to its own contained resources."""
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else (("", item) for item in data):
            yield from leaves(item, f"{path}/{key}")
    elif not path.endswith("/contained//id"):
        yield re.sub(r"https?://[^\s|]+|^#\S+$", " ", unquote_plus(data) if path == "/query" else str(data))


def claims(reply: Json) -> Iterator[tuple[str, Value]]:
    """Yield each value of a reply, after the way in which it is used."""
    lines, action = split(reply)
    for line in lines:
        yield from (("quoted", ("quotation", quote)) for quote in QUOTE.findall(line))
        yield from (("input", value) for inputs, _ in WORKED.findall(line) for value in values(inputs))
        rest, use = QUOTE.sub("", WORKED.sub("", line)), "noted" if "<memory>" in line else "said"
        yield from ((use, value) for value in values(rest) if value[0] != "number" or not CONTROL.match(line))
        yield from ((use, ("name", name)) for name in NAME.findall(rest) if use == "noted")
    actions = json.loads(action) if action else []
    for one in actions if isinstance(actions, list) else [actions]:
        text = one.get("text", "")
        yield from (("said", value) for value in values(one.get("message", "")))
        yield from (("typed", value) for value in values(text))
        if len(text.split()) > 4:
            yield from (("typed", ("name", name)) for name in NAME.findall(text))
        else:
            yield from (("typed", ("word", word)) for word in re.findall(r"[A-Za-z]+", VALUE.sub(" ", text)))
    for call in reply.get("tool_calls") or []:
        for leaf in leaves(json.loads(call["function"]["arguments"])):
            yield from (("sent", value) for value in values(leaf))


def follows(inputs: str, result: str) -> bool:
    """Say whether +, -, *, / or a percentage, using each input once, gives the result. Dates count in days."""

    def numbers(text: str) -> list[float]:
        days = [day.toordinal() for kind, one in values(text) if kind == "date" and (day := parse(one))]
        return days + [float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*(?:\.\d+)?", undated(text))]

    given, wanted = numbers(inputs), numbers(result)
    if not given or len(wanted) != 1:
        return False
    if len(given) > 4:
        return abs(sum(given) - wanted[0]) < 0.0051
    for first, *others in permutations(given):
        reached = {first}
        for b in others:
            shares = (b, 1 / (b or 1), b / 100, 1 + b / 100, 1 - b / 100)
            reached = {c for a in reached for c in (a + b, a - b, *(a * share for share in shares))}
        if any(abs(one - wanted[0]) < 0.0051 for one in reached):
            return True
    return False


def corrupted(value: Value, rng: random.Random) -> Value:
    kind, text = value
    at = rng.choice([index for index, one in enumerate(text) if one.isdigit()])
    return kind, text[:at] + rng.choice("0123456789".replace(text[at], "")) + text[at + 1 :]


def check(samples: list[Json], args: argparse.Namespace) -> tuple[Counter[str], list[str]]:
    """Check the samples of one episode, and return the counts and the lines to list."""
    counts: Counter[str] = Counter()
    listed, writers = [], {}
    for sample in samples:
        *messages, reply = sample["messages"]
        name = f"{sample['task']} seed {sample['seed']} step {sample['step']}"
        request, lines = request_of(messages, writers, not args.strip_notes), split(reply)[0]
        counts["samples"] += 1
        for inputs, result in WORKED.findall("\n".join(lines)):
            request.results += f" {result} ;"
            kinds = (" and ".join(sorted({kind for kind, _ in values(text)})) for text in (inputs, result))
            shape = " -> ".join(kind or "no value" for kind in kinds)
            counts["worked out: " + ("by plain arithmetic" if follows(inputs, result) else f"otherwise, {shape}")] += 1
        for use, value in dict.fromkeys(claims(reply)):
            if args.corrupt:
                if use in ("typed", "sent") and sum(map(str.isdigit, value[1])) >= 4:
                    wrong = corrupted(value, random.Random(f"{name} {value}"))
                    place = "its own result" if holds(request.results, wrong) else request.find(wrong, args)
                    counts["corrupted: " + ("passed" if place else "caught")] += 1
                    listed += [f"{name}: {value[1]} as {wrong[1]} passes by {place}"] if place else []
                continue
            place = "worked out" if use != "input" and holds(request.results, value) else request.find(value, args)
            counts.update([f"checked: {value[0]}", f"use: {use}", f"found: {place or 'nowhere'}", "values"])
            if not place:
                screens = " ".join(url[:30] if url.startswith("data:") else url for url in request.screens)
                listed.append(f"{name}: {use} {value[0]} {value[1]!r} is not found. {screens}")
        writers.update(dict.fromkeys(lines, request))
    return counts, listed


def results(path: Path, args: argparse.Namespace) -> Iterator[tuple[Counter[str], list[str]]]:
    pending: deque[Future[tuple[Counter[str], list[str]]]] = deque()
    with path.open(encoding="utf-8") as file, ProcessPoolExecutor(args.workers) as pool:
        for _, episode in groupby(map(json.loads, file), lambda s: (s["run"], s["task"], s["seed"], s["trial"])):
            pending.append(pool.submit(check, list(episode), args))
            if len(pending) > 2 * args.workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the OCR between runs")
    parser.add_argument("--passes", type=int, default=len(PASSES), help="the most ways in which to read a screenshot")
    parser.add_argument("--corrupt", action="store_true", help="change a digit of each long value; list what passes")
    parser.add_argument("--strip-notes", action="store_true", help="take the notes out of every request")
    args, failed = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch:
        args.cache = args.cache or Path(scratch)
        args.cache.mkdir(parents=True, exist_ok=True)
        for path in args.files:
            total: Counter[str] = Counter()
            for counts, listed in results(path, args):
                total += counts
                failed |= bool(listed)
                print("".join(f"{path.name}: {line}\n" for line in listed), end="", flush=True)
            print(path.name, *(f"{count:8} {what}" for what, count in sorted(total.items())), sep="\n", flush=True)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
