// The comparison of two rows on the work that both did. Each pair is stored in one order, and is swapped here if need be.
const signed = share => `${share > 0 ? "+" : share < 0 ? "−" : ""}${Math.abs(share * 100).toFixed(1)}`;

function compare(query) {
  const title = h("h2", null, "Compare");
  if (TASK_ROWS.length < 2) return [title, mutedText("A comparison needs two rows. Give portalsim report a second run folder.")];
  const pick = (name, n) => TASK_ROWS.find(row => String(row.index) === query.get(name)) ?? TASK_ROWS[DATA.given[n]];
  const [a, b] = [pick("a", 0), pick("b", 1)], swapped = a.index > b.index;
  const options = TASK_ROWS.map(row => [row.index, row.name]), go = more => { location.hash = address("compare", { a: a.index, b: b.index, ...more }); };
  const head = [title, h("div", { class: "controls" },
    dropdown("Baseline", options, a.index, value => go({ a: value })), dropdown("Candidate", options, b.index, value => go({ b: value })),
    h("button", { class: "button", onclick: () => go({ a: b.index, b: a.index }) }, "Swap"))];
  if (a === b) return [head, mutedText("Choose two different rows.")];

  const pair = DATA.pairs[swapped ? `${b.index}-${a.index}` : `${a.index}-${b.index}`];
  const ordered = ([first, second]) => swapped ? [second, first] : [first, second];
  const unpaired = ordered(pair.unpaired).map((count, n) => count > 0 && ` ${counted(count, "graded episode")} of ${[a, b][n].name} had no partner.`);
  head.push(
    pair.changed.length > 0 && h("p", { class: "notice" }, `Left out, because the versions of the task differ: ${pair.changed.join(", ")}.`),
    mutedText(!pair.pairs ? "These rows have no graded task in common."
      : `${counted(pair.pairs, "pair")} in ${counted(pair.measures.success.difference.clusters, "scenario")}, matched by `
        + (pair.by_seed ? "task and seed." : "task alone, because the rows do not share seeds."), unpaired));
  if (!pair.pairs) return head;
  if (pair.measures.success.difference.clusters < 5) head.push(mutedText("With so few scenarios, even a large difference can have an interval that includes 0."));

  const x = share => 150 + share * 140;
  const measures = [["success", "Task success", 1], ["prose", "With sound prose", 1], ["score", "Check score", 1], ["harm", "Harm rate", -1]].filter(([key]) => pair.measures[key]).map(([key, label, good]) => {
    const { means, difference } = pair.measures[key];
    const d = swapped ? { ...difference, mean: -difference.mean, low: -difference.high, high: -difference.low } : difference;
    const way = (d.low > 0) - (d.high < 0), tone = way && (way === good ? "good" : "bad");
    return h("tr", { title: sampleText(d, "pair") }, h("th", { scope: "row" }, label),
      [...ordered(means).map(percent), h("b", null, signed(d.mean)), `${signed(d.low)} to ${signed(d.high)}`].map(text => h("td", { class: "number" }, text)),
      h("td", null, svg("svg", { width: 300, height: 18, "aria-hidden": "true" },
        svg("line", { x1: x(-1), x2: x(1), y1: 10, y2: 10, stroke: "#d5d2ca" }), svg("line", { x1: x(0), x2: x(0), y1: 1, y2: 18, stroke: "#626873" }),
        whisker(d, x, 10, tone ? `var(--${tone})` : "#626873"))),
      h("td", { class: tone || "soft" }, tone ? (tone === "good" ? "Better" : "Worse") : "The interval includes 0"));
  });

  const moved = Object.entries(pair.moved).flatMap(([task, cells]) => cells.map(([seed, ...counts]) => {
    const sides = ordered([counts.slice(0, 2), counts.slice(2)]);
    return { task, seed, sides, change: sides[1][0] / sides[1][1] - sides[0][0] / sides[0][1] };
  })).sort((one, other) => Math.abs(other.change) - Math.abs(one.change));
  const side = ({ task, seed, sides }, n) => {
    const [passed, trials] = sides[n], href = address("episodes", { row: [a, b][n].index, task, ...seed && { seed }, ...trials === 1 && { open: 1 } });
    return h("td", null, h("a", { href }, trials === 1 ? (passed ? "passed" : "failed") : `${passed} of ${trials} passed`));
  };
  const list = (id, label, cells) => h("section", { id }, h("h3", null, `${label}: ${integer(cells.length)}`), !cells.length ? mutedText("None.")
    : dataTable("list", ["Task", "Seed", a.name, b.name].map(text => h("th", null, text)),
      cells.map(cell => h("tr", null, h("td", null, cell.task), h("td", null, cell.seed || "any"), side(cell, 0), side(cell, 1)))));
  return [
    head,
    dataTable("measures", [h("th"), [rowLabel(a), rowLabel(b), "Difference, in points", "95% interval"].map(text => h("th", { class: "number" }, text)), h("th"), h("th")], measures),
    pair.unread > 0 ? mutedText(`Prose is not compared: ${counted(pair.unread, "passed episode")} of these pairs ${pair.unread === 1 ? "was" : "were"} not read by ${pair.judge ?? "a judge"}.`)
      : pair.judge && mutedText(`The prose of both was read by ${pair.judge}.`),
    h("div", { class: "columns" }, list("regressed", "Regressed", moved.filter(cell => cell.change < 0)), list("improved", "Improved", moved.filter(cell => cell.change > 0))),
    mutedText(`Unchanged: ${integer(pair.pairs - moved.length)} of ${counted(pair.pairs, "pair")}.`),
  ];
}
