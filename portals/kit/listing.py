"""A table of rows that is filtered, sorted and paged in SQL, as the page's query asks."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from math import ceil
from typing import Any

from flask import abort, request

from portalsim.world.values import parse_date

from .app import query_int, world

MAX_WORDS = 12


class Listing:
    """A query that is narrowed with `where`, `filter` and `search`, and then run with `fetch`.

    `source` is a SELECT with an `id` column. `sorts` maps sort keys to SQL, and its first is the default. `ties` orders
    the rows that the sort leaves equal.
    """

    def __init__(
        self, source: str, sorts: Mapping[str, str], *parameters: Any, size: int = 20, ties: str = "id"
    ) -> None:
        self._source, self._parameters = source, list(parameters)
        self._conditions = ["1"]
        self.sorts, self.size, self._ties = sorts, size, ties
        self.sort = request.args.get("sort", "")
        if self.sort.removeprefix("-") not in sorts:
            self.sort = next(iter(sorts))

    def where(self, condition: str, *parameters: Any) -> "Listing":
        self._conditions.append(f"({condition})")
        self._parameters += parameters
        return self

    def filter(self, *columns: str) -> "Listing":
        """Keep rows that equal the query's value for each of these columns, where it has one."""
        for column in columns:
            if value := request.args.get(column):
                self.where(f"{column} = ?", value)
        return self

    def search(self, *columns: str, dates: tuple[str, ...] = (), key: str = "q") -> "Listing":
        """Keep rows that hold every word typed in the search box. A word may be a date in any usual spelling."""
        haystack = " || ' ' || ".join(f"coalesce({column}, '')" for column in (*columns, *dates))
        words = re.findall(r"[^\s,]+", request.args.get(key, ""))
        if len(words) > MAX_WORDS:
            abort(400, f"A search takes at most {MAX_WORDS} words. Go back, and search for fewer.")
        for word in words:
            with suppress(ValueError):  # If it is no date after all, it is looked for as typed.
                word = parse_date(word).isoformat() if dates and re.search(r"\d[/-]\d", word) else word
            bare = re.sub(r"[.'\u2019()-]", "", word)
            stripped = reduce(lambda sql, mark: f"replace({sql}, '{mark}', '')", (".", "-", "''", "(", ") "), haystack)
            self.where(f"instr(lower({stripped}), lower(?))", bare)
        return self

    @property
    def _from_clause(self) -> str:
        return f"FROM ({self._source}) WHERE {' AND '.join(self._conditions)}"

    def count_by(self, name: str, key: str) -> list[dict[str, Any]]:
        """Count the rows of all pages, as `n`, for each value of the column `key` whose `name` is not null."""
        columns = f"{name}, {key}, count(*) AS n"
        query = f"SELECT {columns} {self._from_clause} AND {name} IS NOT NULL GROUP BY 2 ORDER BY lower({name})"
        return world().sql(query, self._parameters)

    def fetch(self) -> "Listing":
        """Run the query, and set the attributes that the `listing` macro reads, such as `rows`, `total` and `page`."""
        source = self._from_clause
        order = self.sorts[self.sort.removeprefix("-")]
        if self.sort.startswith("-"):
            order = order.removesuffix(" DESC") if order.endswith(" DESC") else f"{order} DESC"
        self.descending = order.endswith(" DESC")
        query = f"SELECT * {source} ORDER BY {order}, {self._ties} LIMIT {self.size} OFFSET ?"
        self.rows = world().sql(query, [*self._parameters, 0])
        self.total = len(self.rows)
        if self.total == self.size:  # Most searches find less than a page, and need not be run again to count.
            self.total = world().sql(f"SELECT count(*) AS n {source}", self._parameters)[0]["n"]
        self.pages = max(1, ceil(self.total / self.size))
        self.page = query_int("page", 1, 1, self.pages)
        self.first = (self.page - 1) * self.size
        if self.first:
            self.rows = world().sql(query, [*self._parameters, self.first])
        return self
