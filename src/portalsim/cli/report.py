"""`portalsim report`, which writes the HTML report and the spreadsheet of some run folders."""

from pathlib import Path

import click
from rich.console import Console

from portalsim.report import page, rows, summary
from portalsim.report.spreadsheet import spreadsheet
from portalsim.runs.folder import write_atomically
from portalsim.world.errors import PortalsimError


@click.command()
@click.argument("directories", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="An .html file, or a folder.  [default: the first DIR]")
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), help="Also write the page's .csv here.")
def report(directories: tuple[Path, ...], out: Path | None, csv: Path | None) -> int:
    """Write a report on run folders: backlogs, a leaderboard, plots, comparisons and an episode viewer.

    It is static HTML that opens from disk. A run may still be in progress.

    \b
    Example: portalsim report runs/* --csv episodes.csv
    """
    out = out or directories[0] / "report.html"
    if out.is_dir() or not (out.suffix or out.exists()):
        out /= "report.html"
    for flag, path, suffixes in (("--out", out, (".html", ".htm")), ("--csv", csv, (".csv",))):
        if path and path.suffix.lower() not in suffixes:
            raise PortalsimError(f"{flag} names a file that ends in {suffixes[0]}, and {path} does not")
    # A shell's runs/* also matches a report that was written there.
    outputs = {out.resolve(), out.resolve().with_name(f"{out.stem}-episodes"), csv and csv.resolve()}
    report_rows, warnings = rows.read([each for each in directories if each.resolve() not in outputs] or directories)
    warnings += summary.cautions(report_rows)
    for warning in warnings:
        click.echo("portalsim: " + "".join(c if c.isprintable() else "?" for c in warning), err=True)
    try:
        with Console(stderr=True).status("Writing the report"):
            page.write(report_rows, warnings, target := out)
        if csv:
            write_atomically(target := csv, spreadsheet(report_rows))
    except OSError as error:
        raise PortalsimError(f"cannot write {target}: {error.strerror}") from None
    episodes = rows.counted(sum(len(row.results) for row in report_rows), "episode")
    click.echo(f"Reported {episodes} in {rows.counted(len(report_rows), 'row')}: {out.resolve().as_uri()}")
    if csv:
        click.echo(f"The spreadsheet is {csv}")
    return 0
