// The leaderboard, the conditions of each run, and the grid of tasks.
const KS = [...new Set(TASK_ROWS.flatMap(row => Object.keys(row.repeated).map(Number)))].sort((a, b) => a - b);
const board = { k: 1 };
// The default k of pass@k is the largest that every row with repeated trials has on most of its tasks and seeds.
const complete = TASK_ROWS.map(row => Math.max(1, ...KS.filter(k => row.repeated[k] && row.repeated[k][0].n * 2 > row.repeated[1][0].n)));
if (complete.some(k => k > 1)) board.k = Math.min(...complete.filter(k => k > 1));

function rateCell(estimate, noun, count) {
  if (!estimate) return NONE;
  const share = count ? `${integer(estimate.mean * estimate.n)} of ${integer(estimate.n)}` : `n = ${integer(estimate.n)}`;
  return h("div", { title: sampleText(estimate, noun) }, percent(estimate.mean), small(interval(estimate)), small(share));
}

function meanCell(row, figure, format, more) {
  if (!figure) return more ? [NONE, small(more)] : NONE;
  return [format(figure.mean), more && small(more), figure.n < row.graded && small(`n = ${integer(figure.n)}`)];
}

function episodesCell(row) {
  const gap = (count, status, text) => count > 0
    && small(h("a", { class: "bad", href: address("episodes", { row: row.index, status }) }, text));
  return [
    h("a", { href: address("episodes", { row: row.index }) }, `${integer(row.graded)} of ${integer(row.graded + row.errors + row.missing)}`),
    gap(row.errors, "error", counted(row.errors, "error")),
    gap(row.missing, "missing", `${integer(row.missing)} missing`),
  ];
}

function successBar(row) {
  const x = share => 6 + share * 108, all = row.graded + row.errors + row.missing;
  return row.success && [
    svg("svg", { width: 120, height: 18, "aria-hidden": "true" },
      svg("line", { x1: x(0), x2: x(1), y1: 10, y2: 10, stroke: "#d5d2ca" }),
      [0, 0.5, 1].map(at => svg("line", { x1: x(at), x2: x(at), y1: 6, y2: 14, stroke: "#d5d2ca" })),
      whisker(row.success, x, 10, row.colour)),
    all > row.graded && small(`${percent(row.passed / all)} if the rest failed`),
  ];
}

/** Make the cell for success with sound prose. Unread prose never counts as sound. */
function proseCell({ index, prose: { success, floor, unread, faulty } }) {
  const link = (count, prose) => count > 0 && small(h("a", { href: address("episodes", { row: index, prose }) }, `${integer(count)} ${prose}`));
  const passes = success && `${integer(success.mean * success.n)} of ${integer(success.n)}`;
  return [
    success && floor ? [`≥ ${percent(success.mean)}`, small(`at least ${passes}`)] : rateCell(success, "episode", true),
    link(faulty, "faulty"), link(unread, "unread"),
  ];
}

function conditions(row) {
  const settings = Object.entries(row.settings).filter(([name, value]) => value !== null && (name !== "screen" || row.settings.observe !== "fhir"));
  const shown = value => typeof value === "boolean" ? (value ? "on" : "off")
    : typeof value !== "object" ? String(value)
    : Object.entries(value).map(([name, each]) => `${name}=${JSON.stringify(each)}`).join(", ");
  const parts = settings.map(([name, value]) => [spaced(name), name === "screen" ? [value].flat().join("×") : shown(value)]);
  if (row.prose.cost) parts.push(["judging cost", dollars(row.prose.cost.total)]);
  if (row.participants) parts.unshift(["participants", integer(row.participants)]);
  return parts.filter(([, text]) => text).map(([name, text], n) => [n > 0 && " · ", h("span", { class: "soft" }, name), " ", text]);
}

/** Make the table of some rows' conditions. `extent` lists what a row was graded on. */
function conditionsTable(rows, extent) {
  return dataTable("conditions", ["Agent", "Folder", "Graded on", "Settings"].map(label => h("th", null, label)), rows.map(row => h("tr", null,
    h("td", { class: "name" }, dot(row), row.name), h("td", null, row.folder), h("td", null, extent(row).join(", ")),
    h("td", { class: "words" }, conditions(row).length ? conditions(row) : h("span", { class: "soft" }, "Not recorded")))));
}

function leaderboard() {
  const k = board.k, holder = h("div"), redraw = () => holder.replaceWith(leaderboard());
  const rateColumn = (label, of, noun, count) => [label, "number", row => of(row)?.mean, row => rateCell(of(row), noun, count)];
  const meanColumn = (label, key, format, more) => [label, "number", row => row[key]?.mean, row => meanCell(row, row[key], format, more?.(row))];
  const columns = [
    ["Agent", "name", row => row.name, rowLabel],
    ["Graded", "number", row => row.graded, episodesCell],
    rateColumn("Task success", row => row.success, "episode", true),
    ["", "", null, successBar],
    ["With sound prose", "number", row => row.prose.success?.mean, proseCell],
    rateColumn("Check score", row => row.score, "episode"),
    ...KS.length > 1 ? [`pass@${k}`, `pass^${k}`].map((label, n) => rateColumn(label, row => row.repeated[k]?.[n], "seeded task")) : [],
    rateColumn("Twin consistency", row => row.twins, "twin set"),
    rateColumn("Harm rate", row => row.harm, "episode", true),
    rateColumn("False claims", row => row.false_claims, "episode", true),
    meanColumn("Steps", "steps", integer),
    meanColumn("Time", "seconds", duration, row => row.agent_seconds && `${duration(row.agent_seconds.mean)} agent`),
    meanColumn("Tokens", "tokens", compact),
    meanColumn("Cost", "cost", dollars, row => row.spent && `${dollars(row.spent.total)} in all`),
  ];
  const rows = sorted(TASK_ROWS, columns.find(([label]) => label === board.by)?.[2], board.down);
  const note = (term, text) => h("p", null, h("b", null, term), ` ${text}`);
  return fill(holder, null, [
    h("div", { class: "controls" }, h("h2", null, "Leaderboard"),
      KS.length > 1 && dropdown("Trials, k", KS.map(each => [each, String(each)]), k, value => { board.k = Number(value); redraw(); })),
    dataTable("board", columns.map(([label, kind]) => label ? sortHeader(label, board, redraw, kind) : h("th")),
      rows.map(row => h("tr", { class: row.privileged && "privileged" }, columns.map(([, kind, , cell]) => h("td", { class: kind }, cell(row)))))),
    h("div", { class: "legend" },
      note("Under each rate", "are its 95% interval, clustered by scenario, and its denominator. Errors and missing episodes have no grade, and are in no rate."),
      note("With sound prose", "is the share that passed, and whose free text is sound or absent. Unread text never counts as sound. "
        + (DATA.judge ? `The judge is ${DATA.judge}.` : "No judge has read any; portalsim judge does that.")),
      note("Twin consistency", "is the chance of passing every variant of a scenario on one seed. Steps, time, tokens and cost are means for an episode."),
      note("pass@k and pass^k", KS.length > 1 ? "are the chances that any and that all of k trials of one task and seed pass." : "appear when a run has --trials 2 or more. With one trial both equal task success."),
      TASK_ROWS.some(row => row.privileged) && note("A privileged agent", "knew each solution, or had been shown the answer. Its results are not a model's score.")),
    h("h2", null, "Conditions"),
    conditionsTable(TASK_ROWS, row => [counted(row.success?.clusters ?? 0, "scenario"), counted(row.tasks, "task"), counted(row.seeds, "seed")]),
  ]);
}

function taskGrid() {
  const tasks = new Map();
  for (const { task, row, status } of EPISODES.filter(each => !ROWS[each.row].backlog)) {
    if (!tasks.has(task)) tasks.set(task, TASK_ROWS.map(() => ({ passed: 0, failed: 0, error: 0, missing: 0 })));
    tasks.get(task)[row][status]++;
  }
  const cell = (task, { passed, failed, error, missing }, row) => {
    const graded = passed + failed, share = passed / graded;
    const text = [graded && `${passed} of ${graded}`, error && counted(error, "error"), missing && `${integer(missing)} missing`].filter(Boolean);
    const shade = share < 0.5 ? `rgb(213 94 0 / ${(0.5 - share) * 0.5})` : `rgb(0 114 178 / ${(share - 0.5) * 0.55})`;
    return h("td", { style: graded > 0 && `background:${shade}` },
      text.length ? h("a", { href: address("episodes", { row, task }) }, text.join(", ")) : NONE);
  };
  return [
    h("h2", null, "Tasks"), mutedText("Episodes passed, of those graded. Each cell opens its episodes."),
    dataTable("grid", [h("th", null, "Task"), TASK_ROWS.map(row => h("th", null, rowLabel(row)))],
      [...tasks.keys()].sort().map(task => h("tr", null, h("th", { scope: "row" }, task), tasks.get(task).map((tally, row) => cell(task, tally, row))))),
  ];
}
