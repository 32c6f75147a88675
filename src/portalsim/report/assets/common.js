// The report's data, and the helpers that every view uses. Text reaches the page only as text nodes, never as markup.
const DATA = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#4436a8", "#56b4e9", "#8c510a"];
// An agent has one row for its single tasks and another for its backlogs, in the same colour.
const ROWS = DATA.rows.map((row, index) => ({
  ...row, index,
  colour: row.privileged || row.backlog?.baseline ? "#767b85" : COLOURS[DATA.rows.findIndex(each => each.name === row.name) % COLOURS.length],
}));
const TASK_ROWS = ROWS.filter(row => !row.backlog), BACKLOG_ROWS = ROWS.filter(row => row.backlog);
const EPISODES = DATA.episodes.map(values => Object.fromEntries(DATA.columns.map((name, n) => [name, values[n]])));
const NONE = "–";

/** Set an element's attributes and handlers, and append its children. Children that are false or empty are skipped. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}
/** Make an HTML element. */
const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const setChildren = (element, ...children) => (element.replaceChildren(), fill(element, null, children));
const mutedText = (...children) => h("p", { class: "soft" }, children);
const small = (...children) => h("small", null, children);
const tag = (text, kind = "") => h("span", { class: `tag ${kind}` }, text);
const proseTag = prose => prose === "sound" || prose === "faulty" ? tag(prose, prose) : h("span", { class: "soft" }, prose);
const dot = row => h("span", { class: "dot", style: `background:${row.colour}` });
const rowLabel = row => [dot(row), row.name, row.backlog?.baseline ? [" ", tag("baseline")] : row.privileged && [" ", tag("privileged")]];
const dataTable = (kind, heads, lines) =>
  h("div", { class: "sheet" }, h("table", { class: kind }, h("thead", null, h("tr", null, heads)), h("tbody", null, lines)));
/** Return the link to a view, such as `#episodes?row=1`. */
const address = (view, query) => `#${view}?${new URLSearchParams(query)}`;
const spaced = name => String(name).replace(/[-_]/g, " ");

const integer = value => Math.round(value).toLocaleString("en-US");
const counted = (number, noun) => `${integer(number)} ${noun}${number === 1 ? "" : "s"}`;
/** Write a share in percentage points. Nothing is rounded to 0 or 100: only exactly none and all are written so. */
const points = share => share === 0 || share === 1 ? integer(share * 100)
  : Math.min(99.9, Math.max(0.1, share * 100)).toFixed(1);
const percent = share => `${points(share)}%`;
const interval = estimate => `${points(estimate.low)}–${points(estimate.high)}`;
const sampleText = (estimate, noun) => `${counted(estimate.n, noun)} in ${counted(estimate.clusters, "scenario")}`
  + (estimate.se === null ? "" : `; clustered standard error ${(estimate.se * 100).toFixed(1)} points`);
const duration = seconds => seconds < 10 ? `${seconds.toFixed(1)} s`
  : seconds < 120 ? `${integer(seconds)} s` : `${(seconds / 60).toFixed(1)} min`;
const dollars = value => `$${value.toFixed(value && value < 0.1 ? 4 : 2)}`;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 }).format;

function dropdown(label, options, chosen, onchange) {
  const items = options.map(([value, text]) => h("option", { value, selected: String(value) === String(chosen) }, text));
  return h("label", null, `${label} `, h("select", { "aria-label": label, onchange: event => onchange(event.target.value) }, items));
}

/** Draw an estimate's interval and mean, at height `y` on the scale `x`. */
function whisker(estimate, x, y, colour) {
  return [
    svg("line", { x1: x(estimate.low), x2: x(estimate.high), y1: y, y2: y, stroke: colour, "stroke-width": 3, "stroke-linecap": "round", opacity: 0.45 }),
    svg("circle", { cx: x(estimate.mean), cy: y, r: 4, fill: colour }),
  ];
}

/** Make a column heading that sorts its table. It updates `order`, which is `{by, down}`, and calls `redraw`. */
function sortHeader(label, order, redraw, kind) {
  const onclick = () => {
    order.down = order.by === label ? !order.down : kind === "number";
    order.by = label;
    redraw();
    [...document.querySelectorAll("th button")].find(button => button.textContent === label)?.focus();
  };
  const state = order.by === label && (order.down ? "descending" : "ascending");
  return h("th", { class: kind, scope: "col", "aria-sort": state }, h("button", { onclick }, label));
}

/** Sort items by `key`, in descending order if `down`. Items with no value come last in either order. */
function sorted(items, key, down) {
  if (!key) return items;
  const keyed = items.map(item => [key(item), item]);
  keyed.sort(([a], [b]) => (a == null) - (b == null) || (a < b ? -1 : a > b ? 1 : 0) * (down ? -1 : 1));
  return keyed.map(([, item]) => item);
}
