"""`portalsim export`, which writes stored episodes as samples for fine-tuning."""

import json
import secrets
from collections import Counter
from pathlib import Path

import click
from pydantic import ValidationError

from portalsim.agent_driver.agents.models.chat_format import Format
from portalsim.report.export.samples import samples
from portalsim.report.export.stored_turns import Skipped
from portalsim.world.errors import PortalsimError, unknown_name_message

from .values import existing_run_folder, parse_options


def _chat_options(pairs: tuple[str, ...]) -> Format:
    """Parse the `--option` pairs, of which only those that set the chat format are allowed."""
    given = parse_options(pairs)
    for name in given:
        if name not in Format.model_fields:
            raise PortalsimError(unknown_name_message("option", name, Format.model_fields))
    try:
        return Format.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise PortalsimError(f"--option {first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None


def _with_count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@click.command()
@click.argument("directories", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The JSON Lines file.")
@click.option("--all", "everything", is_flag=True, help="Every episode, and not only those that passed.")
@click.option("--inline-images", is_flag=True, help="Put each image in the file, in place of its path.")
@click.option("--option", "pairs", metavar="NAME=VALUE", multiple=True, help="As for compatible/: convention=qwen.")
@click.option("--memory", is_flag=True, help="Give every sample the scratchpad, and not only those that need it.")
@click.option("--keep-ungrounded", is_flag=True, help="Also write samples that use a value which they were not shown.")
def export(
    directories: tuple[Path, ...],
    out: Path,
    everything: bool,
    inline_images: bool,
    pairs: tuple[str, ...],
    memory: bool,
    keep_ungrounded: bool,
) -> None:
    """Write episodes as chat samples for fine-tuning, in the prompt and action format of compatible/."""
    options = _chat_options(pairs)
    runs = [existing_run_folder(directory) for directory in {each.resolve(): each for each in directories}.values()]
    if out.exists() and any((folder / "run.json").is_file() for folder in out.resolve().parents):
        raise PortalsimError(f"{out} would replace a file of a run folder; name another --out")
    chosen = [(run, result) for run in runs for result in run.results() if everything or result.status == "passed"]
    if not chosen:
        raise PortalsimError("there are no episodes" if everything else "no episode passed; --all exports the others")
    skipped, prose, written, privileged = Counter[str](), Counter[str](), 0, 0
    ungrounded, with_memory = list[str](), 0
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            for run, result in chosen:
                try:
                    for sample in samples(run, result, options, inline_images, memory):
                        if missing := sample["ungrounded"] if keep_ungrounded else sample.pop("ungrounded"):
                            ungrounded.append(f"step {sample['step']} of {result.path} uses {missing[0]!r:.80}")
                        if keep_ungrounded or not missing:
                            file.write(json.dumps(sample) + "\n")
                            written, privileged = written + 1, privileged + sample["privileged"]
                            with_memory += sample["memory"]
                    prose[result.prose] += 1
                except Skipped as reason:
                    skipped[str(reason)] += 1
        causes = [f"{_with_count(number, 'episode')}: {reason}" for reason, number in skipped.most_common()]
        if not written:
            refused = [f"{_with_count(len(ungrounded), 'ungrounded sample')}"] * bool(ungrounded)
            raise PortalsimError(f"nothing to export; skipped {'; '.join(causes + refused)}")
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
    click.echo(
        f"Wrote {_with_count(written, 'sample')} from {_with_count(len(chosen) - skipped.total(), 'episode')} to {out}"
    )
    for cause in causes:
        click.echo(f"Skipped {cause}")
    if ungrounded:
        click.echo(
            f"{'Kept' if keep_ungrounded else 'Refused'} {_with_count(len(ungrounded), 'ungrounded sample')}, whose "
            f"reply uses what its request does not show. For example, {ungrounded[0]}."
        )
    if with_memory:
        click.echo(
            f"The scratchpad is in {_with_count(with_memory, 'sample')}, so run the trained model with --memory."
        )
    if doubtful := [f"{kind} in {_with_count(prose[kind], 'episode')}" for kind in ("faulty", "unread") if prose[kind]]:
        click.echo(f"The prose is {' and '.join(doubtful)}. Each sample says so in `prose`.")
    if privileged:
        click.echo(f"Marked {_with_count(privileged, 'sample')} as privileged: the agent was given the solution.")
