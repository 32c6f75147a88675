"""The speed benchmark's arithmetic and its reading of a recording. Nothing here is timed."""

import sys
from io import BytesIO

from PIL import Image

from support import ROOT

sys.path.append(str(ROOT / "benchmarks"))

from timing import batches, crowds, figures, recording, side_by_side
from timing.plan import BARE_PEER, FLOOR, OURS, TREE


def test_the_spread_is_a_count_a_median_and_a_95th_percentile():
    assert figures.spread([n / 1000 for n in range(101)]) == ["101", "50.0", "95.0"]
    assert figures.spread([0.002]) == ["1", "2.0", "2.0"]


def test_each_target_is_met_missed_or_not_measured():
    seconds = {
        OURS: {side_by_side.ALL: [1, 1, 4], recording.SAME_PAGE: [1, 1, 9], recording.NEW_PAGE: [4]},
        TREE: {side_by_side.ALL: [4]},
        FLOOR: {recording.SAME_PAGE: [1], recording.NEW_PAGE: [2]},
        BARE_PEER: {side_by_side.ALL: [14]},
    }
    printed = figures.markdown("", [side_by_side.report({"tasks": [], "seconds": seconds})]).splitlines()
    assert {
        "| Step, against BrowserGym's defaults | - | 20x or more | not measured |",
        "| Step, against it with no delays | 7.00x | 7x or more | met |",
        "| The same, with the tree on both sides | 3.50x | 4x or more | missed |",
        "| Step over the floor: same page | 1.00x | 1.2x or less | met |",
        "| Step over the floor: new page | 2.00x | 1.7x or less | missed |",
    } <= set(printed)


def test_further_memory_passes_over_a_crowd_that_was_skipped():
    levels = [{"size": 1, "megabytes": 300}, {"size": 8, "megabytes": 650}, {"size": 32, "skipped": "no room"}]
    assert (crowds.megabytes_per_episode(levels), crowds.megabytes_per_episode(levels[:1])) == (50, None)


def test_full_cores_compare_rates_that_were_measured_in_turns():
    def levels(*rates):
        return [{"size": n, "rate": rate, "seconds": [1], "megabytes": 1} for n, rate in enumerate(rates, 1)]

    sides = {OURS: levels(10, 20, 22), FLOOR: levels(20, 24, 20)}
    report = crowds.report({"task": "", "sides": sides, "pairs": [[22, 44], [12, 30], [21, 30]]})
    assert crowds.best_rate(sides[FLOOR]) == 24
    assert report.targets[0].row()[1:] == ["0.50x", "0.6x or more", "missed"]


def test_only_five_form_actions_in_a_row_make_a_batch():
    kinds = ["type", recording.NEW_PAGE, *[recording.SAME_PAGE, "type"] * 4, "key", *["type"] * 4]
    groups = batches.group([recording.Step({}, kind, 0, b"") for kind in kinds])
    assert [len(each) for each in groups] == [1, 1, 5, *[1] * 8]


def test_a_recording_holds_single_actions_filed_by_what_they_did():
    parts = recording.split_action({"type": "type", "text": "72148", "clear": True, "enter": True})
    assert [part.get("keys") or part["text"] for part in parts] == ["Control+a", "72148", "Enter"]
    assert [part["keys"] for part in recording.split_action({"type": "type", "text": "", "clear": True})][
        -1
    ] == "Delete"
    kinds = [recording.kind_of({"type": kind}, pages) for kind, pages in (("click", 0), ("click", 2), ("key", 1))]
    assert kinds == [recording.SAME_PAGE, recording.NEW_PAGE, "key"]


def test_pictures_are_compared_by_their_pixels():
    def png(corner, level):
        image, file = Image.new("RGB", (40, 40)), BytesIO()
        image.putpixel((39, 39), corner)
        image.save(file, "PNG", compress_level=level)
        return file.getvalue()

    assert recording.same_picture(png((0, 0, 0), 0), png((0, 0, 0), 9))
    assert not recording.same_picture(png((0, 0, 0), 9), png((0, 0, 1), 9))
