// What the viewer shows of a backlog: its outcome, where each day's minutes went, and each item's timeline.
const WHO = { payer: "Payer", office: "Office", fax: "Fax", calendar: "Deadline" };
const KINDS = { referral: "Referral", denial: "Denied claim", equipment: "Equipment order" };

function backlogOutcome({ result, items }) {
  const sum = (key, test = () => true) => items.filter(test).reduce((total, item) => total + item[key], 0);
  const tile = (label, value, more) => h("div", { class: "card" }, small(label), h("b", { class: "large" }, value), small(more));
  const between = items.filter(item => item.loss === "between days").length;
  return h("div", { id: "outcome", class: "tiles" },
    tile("Net", decimal(result.net ?? 0), `score ${decimal(result.score)}`),
    tile("Dollars secured", money(sum("secured")), `of ${money(sum("value"))} at stake`),
    STATUSES.map(status => tile(`Items ${status}`, `${items.filter(item => item.status === status).length} of ${items.length}`, `worth ${money(sum("value", item => item.status === status))}`)),
    tile("Lost between days", String(between), "of the wrong and untouched"),
    tile("Harms", String(result.harms.length), counted(sum("skipped_safeguards"), "skipped safeguard")));
}

/** Make the table of each day's minutes. `stepLink` links to a step, and `starts` has the first step of each day. */
function minutesTable({ days, uses, minutes }, starts, stepLink) {
  const used = uses.map((use, n) => [use, n]).filter(([, n]) => days.some(day => day.minutes[n] > 0));
  const cell = value => h("td", { class: "number" }, value ? integer(Math.max(1, value)) : NONE);
  const line = (day, d) => {
    const left = minutes - day.minutes.reduce((sum, each) => sum + each, 0), label = `Day ${d + 1}`;
    return h("tr", null, h("th", { scope: "row" }, starts.has(d + 1) ? stepLink(starts.get(d + 1), label) : label, " ", h("span", { class: "soft" }, day.date)),
      h("td", { class: "wide" }, stackedBar([...used.map(([use, n]) => [day.minutes[n], `use-${n}`, use]), [left, "unused", "Unused"]])),
      used.map(([, n]) => cell(day.minutes[n])), cell(left > 0.01 && left));
  };
  const head = (kind, text) => h("th", { class: "number" }, h("span", { class: `dot ${kind}` }), text);
  return h("section", { id: "minutes" }, h("h2", null, `Where each day's ${minutes} minutes went`),
    dataTable("minutes", [h("th"), h("th", { class: "wide" }), used.map(([use, n]) => head(`use-${n}`, use)), head("unused", "Unused")], days.map(line)));
}

function timelineView(entries, user, stepLink) {
  return h("ol", { class: "timeline" }, entries.map((entry, n) => {
    const isFirst = entry.date !== entries[n - 1]?.date;
    return [
      isFirst && h("li", { class: "day" }, entry.day && `Day ${entry.day} `, h("span", { class: "soft" }, entry.date)),
      h("li", { class: `entry tone-${entry.tone}` }, h("span", { class: "soft" }, entry.time || "Day's end"), h("b", null, WHO[entry.who] ?? user),
        h("span", { class: "words" }, entry.text, entry.step && [" ", stepLink(entry.step, `Step ${entry.step}`)])),
    ];
  }));
}

/** Make an item's line, which opens to its timeline and its grade. `about` is absent if the evidence is damaged. */
function itemView(item, about, open, user, stepLink) {
  const grade = () => h("div", { class: "grade" },
    h("h3", null, `Graded ${item.status}`, item.why && `: ${item.why.toLowerCase()}`),
    facts([["Called for", item.expected], ["Secured", money(item.secured)], ["Skipped", item.skipped_safeguards > 0 && counted(item.skipped_safeguards, "safeguard")]]),
    item.faults.length > 0 && h("ul", { class: "faults" }, item.faults.map(text => h("li", { class: "words" }, text))),
    about?.explanation && h("details", null, h("summary", null, about.explanation.outcome === item.expected ? "Why that was right" : "What later became right, and why"), explanationView(about.explanation)));
  const body = h("div", { class: "story" });
  const draw = () => body.hasChildNodes() || setChildren(body, about && timelineView(about.timeline, user, stepLink), grade());
  if (open) draw();
  return h("details", { class: "item", open, ontoggle: draw },
    h("summary", null, h("span", null, tag(item.status, item.status)), h("b", { class: "number" }, money(item.value)),
      h("span", null, `${Object.hasOwn(KINDS, item.kind) ? KINDS[item.kind] : item.kind} ${item.id}`, about && small([about.patient, about.service, about.payer].join(" · "))),
      h("span", null, item.why ?? h("span", { class: "soft" }, item.expected), item.loss === "between days" && small("Lost between days"))),
    body);
}

/** Make the list of items, in which the lost ones come first. The first of those is open. */
function itemsView({ items, backlog, result }, stepLink) {
  const about = new Map(backlog?.about.map(each => [each.id, each])), user = result.participant || result.agent === "person" ? "Person" : "Agent";
  const list = h("div", { class: "sheet" }, items.map((item, n) => itemView(item, about.get(item.id), !n && item.status !== "right", user, stepLink)));
  const openLost = () => items.forEach((item, n) => { list.children[n].open = item.status !== "right"; });
  return h("section", { id: "items" },
    h("div", { class: "controls" }, h("h2", null, "Items, lost ones first"),
      items.some(item => item.status !== "right") && h("button", { class: "button", onclick: openLost }, "Open every lost item")),
    list);
}
