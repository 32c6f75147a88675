// The list of episodes. Its filters live in the address, so that a view can be linked to.
const PAGE = 100;
const listing = { shown: EPISODES, address: "#episodes" };
const FLAGS = { harm: each => each.harms.length > 0, claim: each => each.claims > 0 };
const LIST_COLUMNS = [
  ["Task", "", each => each.task, each => each.id ? h("a", { href: address("episode", { id: each.id }) }, each.task) : each.task],
  ["Agent", "", each => each.row, each => [dot(ROWS[each.row]), ROWS[each.row].name, each.participant && ` ${each.participant}`]],
  ["Seed", "number", each => Number(each.seed), each => each.seed],
  ["Trial", "number", each => each.trial, each => String(each.trial)],
  ["Status", "", each => each.status, each => tag(each.status, each.status)],
  ["Prose", "", each => each.prose, each => each.prose ? proseTag(each.prose) : NONE],
  ["Score", "number", each => hasGrade(each) ? each.score : null, each => hasGrade(each) ? percent(each.score) : NONE],
  ...BACKLOG_ROWS.length ? [["Net", "number", each => each.net, each => each.net == null ? NONE : decimal(each.net)]] : [],
  ["Cause", "", each => each.cause, each => [each.cause, each.harms.map(kind => [" ", tag(kind, "harm")]), each.claims > 0 && [" ", tag("false claim", "error")]]],
  ["Steps", "number", each => each.steps || null, each => each.steps ? integer(each.steps) : NONE],
  ["Time", "number", each => each.seconds, each => each.id ? duration(each.seconds) : NONE],
  ["Cost", "number", each => each.cost, each => each.cost == null ? NONE : dollars(each.cost)],
];
const hasGrade = episode => episode.status === "passed" || episode.status === "failed";

function matching(query) {
  const exact = ["row", "status", "prose", "workflow", "difficulty", "cause", "task", "seed"].filter(name => query.get(name));
  const sought = (query.get("q") ?? "").trim().toLowerCase(), flag = Object.hasOwn(FLAGS, query.get("flag")) && FLAGS[query.get("flag")];
  return EPISODES.filter(each => exact.every(name => String(each[name]) === query.get(name))
    && (!flag || flag(each)) && `${each.task} ${each.participant ?? ""} ${each.harms.join(" ")}`.toLowerCase().includes(sought));
}

function episodes(query) {
  const only = query.has("open") ? matching(query).filter(hasGrade) : [];
  query.delete("open");
  if (only.length === 1) {
    Object.assign(listing, { shown: matching(query), address: address("episodes", query) });
    history.replaceState(null, "", address("episode", { id: only[0].id }));
    return viewer(new URLSearchParams({ id: only[0].id }));
  }
  const holder = h("div");
  const draw = (page = 0) => {
    const all = listing.shown = sorted(matching(query), LIST_COLUMNS.find(([label]) => label === listing.by)?.[2], listing.down);
    history.replaceState(null, "", listing.address = address("episodes", query));
    const first = page * PAGE, part = all.slice(first, first + PAGE), unlisted = ROWS.reduce((sum, row) => sum + (row.missing - row.listed), 0);
    const turn = (label, to, disabled) => h("button", { class: "button", disabled, onclick: () => draw(to) }, label);
    return setChildren(holder,
      h("div", { class: "controls" },
        h("span", { id: "count", role: "status" }, all.length > PAGE && `${integer(first + 1)} to ${integer(first + part.length)} of `, counted(all.length, "episode")),
        all.length > PAGE && [turn("Previous", page - 1, !page), turn("Next", page + 1, first + PAGE >= all.length)],
        [...query].length > 0 && h("a", { href: "#episodes" }, "Clear the filters"),
        unlisted > 0 && h("span", { class: "soft" }, `${counted(unlisted, "more missing episode")} not listed`)),
      part.length > 0 && dataTable("list", LIST_COLUMNS.map(([label, kind]) => sortHeader(label, listing, draw, kind)),
        part.map(each => h("tr", null, LIST_COLUMNS.map(([, kind, , cell]) => h("td", { class: kind }, cell(each)))))));
  };
  const set = name => value => { value ? query.set(name, value) : query.delete(name); draw(); };
  const values = name => [...new Set(EPISODES.map(each => each[name]).filter(Boolean))].sort((a, b) => a.localeCompare(b, "en", { numeric: true })).map(value => [value, value]);
  const filter = (label, name, options = values(name)) => dropdown(label, [["", "Any"], ...options], query.get(name) ?? "", set(name));
  return [
    h("h2", null, "Episodes"),
    h("div", { class: "controls" },
      filter("Agent", "row", ROWS.map(row => [row.index, row.backlog && TASK_ROWS.length ? `${row.name}: backlogs` : row.name])), filter("Status", "status"), filter("Prose", "prose"), filter("Cause", "cause"),
      filter("With", "flag", [["harm", "a harm"], ["claim", "a false claim"]]), filter("Workflow", "workflow"), filter("Difficulty", "difficulty"),
      filter("Task", "task"), filter("Seed", "seed"),
      h("input", { type: "search", placeholder: "Task, harm or participant", "aria-label": "Search", value: query.get("q"), oninput: event => set("q")(event.target.value) })),
    draw(),
  ];
}
