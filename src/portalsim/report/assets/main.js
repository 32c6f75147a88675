// The router, which shows the view that the address names, as #view?query.
// The first is the default. A report has only the views for which it has rows.
const VIEWS = {
  ...BACKLOG_ROWS.length && { backlogs }, ...TASK_ROWS.length && { leaderboard, plots, tasks: taskGrid, compare }, episodes, episode: viewer,
};

function route() {
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s), view = Object.hasOwn(VIEWS, name) ? name : Object.keys(VIEWS)[0];
  const label = document.activeElement?.getAttribute("aria-label");
  document.onkeydown = null;
  setChildren(document.querySelector("main"), VIEWS[view](new URLSearchParams(query)));
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash.startsWith(`#${view}`) ? "page" : null;
  document.getElementById("warnings").hidden = location.hash.startsWith("#episode?");
  [...document.querySelectorAll("select")].find(each => each.ariaLabel === label)?.focus();
}

for (const link of document.querySelectorAll("nav a")) if (!Object.hasOwn(VIEWS, link.hash.slice(1))) link.remove();
const stored = ROWS.reduce((sum, row) => sum + row.graded + row.errors, 0);
setChildren(document.getElementById("extent"), `${counted(stored, "episode")} · version ${DATA.version}`);
document.getElementById("csv").href = `${DATA.episodes_folder}episodes.csv`;
setChildren(document.getElementById("warnings"), DATA.warnings.length > 0 && h("ul", null, DATA.warnings.map(text => h("li", null, text))));
addEventListener("hashchange", () => { route(); scrollTo(0, 0); });
route();
