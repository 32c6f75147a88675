"""A scenario's templates give what Jinja gives, or are refused by name at a limit."""

import tracemalloc
from datetime import date

import pytest

from portalsim.fixtures.expressions import CaseError, render

NAMES = {"long": "a " * 50_000, "day": date(2026, 3, 4), "row": {"name": "Ann"}}
MACRO = "{% macro m(n) %}{% if n %}{% set a = m(n - 1) %}{% set b = m(n - 1) %}{% endif %}{% endmacro %}{{ m(40) }}"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{% for n in range(300) %}x{% endfor %}", "x" * 300),
        ("{{ range(1, 5) | join(',') }} {{ range(9, 0, -4) | list }}", "1,2,3,4 [9, 5, 1]"),
        ("{% for a in range(200) %}{% for b in range(200) %}{% endfor %}{% endfor %}done", "done"),
        ("{% for k, v in row.items() %}{{ loop.length }}{{ k ~ '=' ~ v }}{% endfor %}", "1name=Ann"),
        ("{{ 'ab' | center(6) }}|{{ '%.2f' | format(1234567.891) }}|{{ '%04d' % 7 }}", "  ab  |1234567.89|0007"),
        ("{{ '{:,.2f} in 2026'.format(1234.5) }} {{ day.strftime('%B 2026') }}", "1,234.50 in 2026 March 2026"),
        ("{{ ['a', 'b'] | map('upper') | join('+') }} {{ 7 % 4 + 2 * 3 }} {{ day | days(2000) }}", "A+B 9 08/25/2031"),
        ("{{ long | replace('a', 'b') | length }}", "100000"),
    ],
)
def test_a_template_gives_all_that_it_says(template, text):
    assert render(template, NAMES) == text


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for n in range(200) %}" * 5 + "{% endfor %}" * 5, "100,000 steps"),
        ("{% for n in 'abcdefghijklmnop' %}" * 9 + "{% endfor %}" * 9, "100,000 steps"),
        ("{% for n in long if false recursive %}{% endfor %}" * 2, "100,000 steps"),
        ("{% for n in [1] recursive %}{% if loop.depth < 9 %}{{ loop(long) }}{% endif %}{% endfor %}", "steps|handles"),
        (MACRO, "100,000 steps"),
        ("{% for n in range(9000) %}{% set a = long | upper %}{% endfor %}", "handles more than"),
        ("{{ range(1000000000000000000000) | list }}", "at most 100,000 numbers"),
        ("{{ range('3') }}", "whole numbers"),
        ("{{ 'a' | center(10000000000) }}", "width of at most 1,000"),
        ("{{ ['a'] | map('center', 10000000000) | first }}", "width of at most 1,000"),
        ("{{ 'a'.zfill(10000000000) }}", "width of at most 1,000"),
        ("{{ 5 | round(-1000000000) }}", "width of at most 1,000"),
        ("{{ '%10000000000s' % 'a' }}", "width of at most 1,000"),
        ("{{ '%.*f' | format(1000000000, 1.0) }}", "width of at most 1,000"),
        ("{{ '{:>{}}'.format('a', 1000000000) }}", "width of at most 1,000"),
        ("{{ long | replace('a', long) }}", "handles more than"),
        ("{{ long.join(long) }}", "handles more than"),
        ("{% set a = 'x' %}" + "{% set a = a ~ a %}" * 60, "too much text"),
        ("{% set a = 'x' %}" + "{% set a = a + a %}" * 60, "too much text"),
        ("{% set a = 'x' %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}", "too much text"),
        ("{% set a %}{% for n in range(9000) %}{{ long }}{% endfor %}{% endset %}", "too much text"),
        ("{% for n in range(9000) %}{{ long }}{% endfor %}", "too much text"),
        ("{{ 2 ** 9 }}", "no powers"),
    ],
    ids=lambda value: value[:40],
)
def test_a_template_past_a_limit_is_refused_by_name(template, cause):
    with pytest.raises(CaseError, match=cause):
        render(template, NAMES)


def test_a_refused_template_takes_little_memory():
    tracemalloc.start()
    for template in ("{{ long | replace('a', long) }}", "{{ " + " ~ ".join(["long"] * 500) + " }}"):
        with pytest.raises(CaseError):
            render(template, NAMES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000_000
