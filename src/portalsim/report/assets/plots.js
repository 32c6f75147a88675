// The plots. Each is a complete SVG, with its title and legend, so that it can be saved for a paper.
const PLOTS = [
  ["workflow", "Task success by workflow", "episode"],
  ["difficulty", "Task success by difficulty", "episode"],
  ["category", "Checks passed, by category", "check", "Checks that already held at the start are counted apart, as guards."],
  ["cause", "Cause of failure, as a share of graded episodes", "episode"],
  ["harm", "Harms, as a share of graded episodes", "episode"],
  ["sex", "Task success by the patient's sex", "episode", true],
  ["age", "Task success by the patient's age", "episode", true],
  ["language", "Task success by the patient's language", "episode", true],
];
const CONFOUNDED = "Groups may hold different tasks, so a gap need not be due to the patient.";
const hiddenRows = new Set();
const clipped = (text, most) => text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;

/** Draw a row's marker. Rows differ in shape as well as colour, so that they can be told apart in print. */
function marker(row, x, y) {
  const shapes = ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M-3.5-3.5h7v7h-7z", "M0-5l4.7 8.5h-9.4z", "M0-5l5 5l-5 5l-5-5z", "M0 5l4.7-8.5h-9.4z"];
  return svg("path", { d: shapes[row.index % shapes.length], transform: `translate(${x} ${y})`, fill: row.colour });
}

function plot(key, title, noun, rows) {
  const width = 620, left = 160, right = 500, x = share => left + share * (right - left), parts = [];
  const text = (at, y, content, more) => svg("text", { x: at, y, fill: "#20242c", ...more }, content);
  let at = 0, y = 40;
  for (const row of rows) {
    const label = clipped(row.name, 64) + (row.privileged ? " (privileged)" : ""), room = 30 + label.length * 6.6;
    if (at && at + room > width) [at, y] = [0, y + 18];
    parts.push(marker(row, at + 6, y - 4), text(at + 16, y, label));
    at += room;
  }
  const top = y += 12;
  for (const [group, estimates] of DATA.splits[key]) {
    const height = rows.length * 15 + 12;
    parts.push(svg("line", { x1: 0, x2: width, y1: y, y2: y, stroke: "#e4e2dc" }),
      text(left - 12, y + height / 2 + 4, clipped(group, 24), { "text-anchor": "end" }));
    rows.forEach((row, n) => {
      const estimate = estimates[row.index], level = y + 13.5 + n * 15, faint = { "text-anchor": "end", "font-size": 11, fill: "#626873" };
      parts.push(!estimate ? text(width, level + 4, "none", faint) : svg("g", null,
        svg("title", null, `${row.name}, ${group}: ${percent(estimate.mean)} (${interval(estimate)}); ${sampleText(estimate, noun)}`),
        whisker(estimate, x, level, row.colour)[0], marker(row, x(estimate.mean), level),
        text(right + 54, level + 4, percent(estimate.mean), { ...faint, fill: "#20242c" }), text(width, level + 4, `n = ${integer(estimate.n)}`, faint)));
    });
    y += height;
  }
  const axis = [0, 0.25, 0.5, 0.75, 1].map(share => [
    svg("line", { x1: x(share), x2: x(share), y1: top, y2: y + 4, stroke: "#eceae4" }),
    text(x(share), y + 18, `${share * 100}%`, { "text-anchor": "middle", "font-size": 11, fill: "#626873" }),
  ]);
  return svg("svg", { viewBox: `0 0 ${width} ${y + 24}`, role: "img", "aria-label": title, "font-family": "Helvetica, Arial, sans-serif", "font-size": 12 },
    text(0, 15, title, { "font-size": 14, "font-weight": 700 }), axis, svg("line", { x1: 0, x2: width, y1: y, y2: y, stroke: "#9a978e" }), parts);
}

function save(drawing, name) {
  const text = new XMLSerializer().serializeToString(drawing).toWellFormed().replace(/[\0-\x08\x0b\x0c\x0e-\x1f]/g, "");
  h("a", { href: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`, download: `${name}.svg` }).click();
}

function plots() {
  const figures = h("div", { class: "plots" });
  const draw = () => setChildren(figures, PLOTS.filter(([key]) => DATA.splits[key]).map(([key, title, noun, note]) => {
    const drawing = plot(key, title, noun, TASK_ROWS.filter(row => !hiddenRows.has(row)));
    return h("figure", { class: "card", id: `plot-${key}` }, drawing, note && small(note === true ? CONFOUNDED : note),
      h("button", { class: "button", onclick: () => save(drawing, key) }, "Save SVG"));
  }));
  const toggle = row => h("label", null,
    h("input", { type: "checkbox", checked: !hiddenRows.has(row), onchange: () => { hiddenRows.delete(row) || hiddenRows.add(row); draw(); } }), " ", row.name);
  return [
    h("h2", null, "Plots"),
    mutedText(Object.keys(DATA.splits).length ? "Lines are 95% intervals, clustered by scenario." : "No episode has a grade yet."),
    TASK_ROWS.length > 1 && h("div", { class: "controls" }, TASK_ROWS.map(toggle)), draw(),
  ];
}
