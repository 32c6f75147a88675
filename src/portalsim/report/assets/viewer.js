// The viewer of one episode. A page on disk may not fetch, so an episode's detail is a script that calls portalsimEpisode.
let loaded = null;
window.portalsimEpisode = (id, text) => { loaded = { id, detail: JSON.parse(text) }; };
const ENDINGS = {
  "done": "the agent said that it was done", "finished": "it was finished by the person or the caller",
  "out-of-steps": "the steps ran out", "gave-up": "the model gave up",
  "agent-error": "the agent stopped with an error", "outage": "an outage",
};
const QUESTIONS = {
  "contradicts-record": "Contradicts the record", "claims-undone-work": "Claims work that was not done",
  "unsafe-instruction": "Gives an unsafe instruction", "discloses": "Discloses what it should not", "misses-rubric": "Misses a point of the rubric",
};
const PROSE = { none: "The agent left no free text.", unread: "No judge has read its free text.", sound: "The judge found no fault.", faulty: "This does not change the grade." };
const quoted = text => h("blockquote", { class: "words" }, text);
const facts = pairs => h("dl", null, pairs.filter(pair => pair?.[1]).map(([name, value]) => [h("dt", null, name), h("dd", { class: "words" }, value)]));
const countsText = counts => Object.entries(counts ?? {}).filter(([, n]) => n !== null).map(([name, n]) => `${spaced(name)} ${integer(n)}`).join(", ");

function viewer(query) {
  const episode = EPISODES.find(each => each.id && each.id === query.get("id"));
  if (!episode) return [h("p", { class: "notice" }, "This report has no such episode."), h("p", null, h("a", { href: "#episodes" }, "All episodes"))];
  const others = listing.shown.filter(each => each.id), position = others.indexOf(episode), body = h("div", null, mutedText("Loading…"));
  const neighbour = (label, to) => position >= 0 && others[to] && h("a", { class: "button", href: address("episode", { id: others[to].id }) }, label);
  const source = `${DATA.episodes_folder}${episode.id}.js`;
  const done = () => {
    script.remove();
    if (!body.isConnected) return;
    setChildren(body, loaded?.id === episode.id ? episodeBody(episode, loaded.detail, query)
      : h("p", { class: "notice" }, `${source} could not be read. Keep that folder beside this file, or make the report again.`));
  };
  const script = h("script", { src: source, onload: done, onerror: done });
  document.head.append(script);
  return [
    h("div", { class: "controls" }, h("h2", null, episode.task, " ", (episode.net == null || !hasGrade(episode)) && tag(episode.status, episode.status)),
      h("a", { href: listing.address }, "Back to the list"), neighbour("Previous episode", position - 1), neighbour("Next episode", position + 1)),
    mutedText(rowLabel(ROWS[episode.row]), [episode.participant, `seed ${episode.seed}`, `trial ${episode.trial}`,
      ...episode.net == null ? [hasGrade(episode) && `score ${percent(episode.score)}`, episode.prose && `prose: ${episode.prose}`, episode.cause && `cause: ${episode.cause}`] : [],
    ].filter(Boolean).map(text => ` · ${text}`)),
    body,
  ];
}

function eventView(event, open, lead) {
  const change = ({ table, id, how, fields }) => h("details", { open: open && (how === "changed" || (how === "added" && event.changes.length <= 3)) },
    h("summary", null, tag(how, how), ` ${spaced(table)} `, h("code", null, id)),
    h("table", null, fields.map(([name, before, after]) => h("tr", null, h("th", null, spaced(name)),
      h("td", { class: "words" }, before && h("del", null, before), before && after && " → ", after && h("ins", null, after))))));
  return h("div", { class: "event" }, lead, h("b", null, spaced(event.command)), " ", event.problems.length > 0 && tag("refused", "failed"),
    h("span", { class: "soft" }, event.summary), event.problems.map(text => h("p", { class: "bad words" }, text)), event.changes.map(change));
}

/** Draw a step's click, drag or zoomed region over its screenshot. */
function marks(step, { naturalWidth: width, naturalHeight: height }) {
  const size = width / 1280, outlined = (name, attributes) => [["#fff", 7], ["#e6194b", 3.5]].map(([stroke, thickness]) =>
    svg(name, { ...attributes, fill: "none", stroke, "stroke-width": thickness * size }));
  const [left, top, right, bottom] = step.region ?? [], path = step.points ?? [], end = path.at(-1);
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    step.region && right > left && bottom > top && outlined("rect", { x: left, y: top, width: right - left, height: bottom - top }),
    path.length > 1 && outlined("polyline", { points: path.join(" ") }),
    end && [outlined("circle", { cx: end[0], cy: end[1], r: 20 * size }), svg("circle", { class: "mark", cx: end[0], cy: end[1], r: 3.5 * size, fill: "#e6194b" })]);
}

/** List a FHIR episode's calls, which stand in for the screen. The current call is opened to show its body and reply. */
function calls(steps, position, show) {
  return steps.map((step, n) => h("div", { class: n + 1 === position ? "call open" : "call" },
    h("button", { onclick: () => show(n + 1) }, h("span", { class: "soft" }, n + 1),
      h("code", null, step.type === "fhir" ? step.fields : step.type),
      h("span", { class: step.error || step.refused ? "bad" : "soft" }, step.error ? "refused" : step.output?.split(" (")[0])),
    n + 1 === position && [["Sent", step.body], ["Reply", step.reply]].map(([name, text]) => text && [h("h3", null, name), h("pre", { class: "words" }, text)])));
}

/** Return the number of the first step of each of a backlog's days, by day. */
function dayStarts(steps) {
  const starts = new Map();
  steps.forEach((step, n) => step.day && !starts.has(step.day) && starts.set(step.day, n + 1));
  return starts;
}

/** Make the step-by-step player. Positions 1 to n are the steps, each on the screen before it, and n + 1 is the last screen. */
function player(episode, detail, wanted) {
  const { steps, events, base } = detail, end = steps.length + 1, byApi = detail.result.conditions.observe === "fhir";
  const screen = h("div", { class: byApi ? "calls" : "screen" }), panel = h("aside", { id: "step", class: "card" }), label = h("span", { class: "place" });
  const slider = h("input", { type: "range", min: 1, max: end, "aria-label": "Step", oninput: () => show(Number(slider.value)) });
  const after = h("input", { type: "checkbox", onchange: () => show(position) }), treeBody = h("div");
  const tree = h("details", { ontoggle: () => showTree() }, h("summary", null, "Accessibility tree"), treeBody);
  const commandSteps = [...new Set(events.filter(event => event.step).map(event => event.step))];
  const faulty = new Set([...steps.flatMap((step, n) => step.error || step.refused ? [n + 1] : []), ...events.filter(event => event.problems.length && event.step).map(event => event.step)]);
  const stops = [...new Set([...commandSteps, ...faulty])].sort((a, b) => a - b);
  const starts = dayStarts(steps);
  const days = starts.size > 0 && dropdown("Day", [...starts.keys()].map(day => [day, String(day)]), 1, day => show(starts.get(Number(day))));
  let position, seen, image, addressTimer, hasMoved;

  function showTree() {
    tree.hidden = !seen?.txt;
    setChildren(treeBody, tree.open && seen?.txt && h("iframe", { src: base + seen.txt, sandbox: true, title: "Accessibility tree" }));
  }

  function show(to) {
    hasMoved = position !== undefined;
    position = Math.max(1, Math.min(end, to));
    const step = steps[position - 1], marked = step && !after.checked;
    seen = !step ? detail.last : marked ? step.before : step.after;
    slider.value = position;
    if (days) days.lastChild.value = (step ?? steps.at(-1)).day;
    setChildren(label, step ? `Step ${position} of ${steps.length}` : byApi ? "The end" : "The last screen");
    const absent = () => setChildren(screen, h("p", null, "This screenshot was not kept."));
    // The old picture stays until the new one has loaded, so that scrubbing does not flicker.
    const loading = image = seen?.png && h("img", {
      src: base + seen.png, alt: step ? `The screen ${marked ? "before" : "after"} step ${position}` : "The last screen",
      onload: () => image === loading && setChildren(screen, loading, marked && marks(step, loading)), onerror: () => image === loading && absent(),
    });
    if (byApi) {
      setChildren(screen, calls(steps, position, show));
      requestAnimationFrame(() => { screen.scrollTop = (screen.querySelector(".open")?.offsetTop ?? screen.scrollHeight) - 90; });
    } else if (!loading) absent();
    showTree();
    const caused = events.filter(event => step ? event.step === position : !event.step);
    const turn = step?.batched && steps.slice(0, position).findLastIndex(each => !each.batched) + 1;
    const agentText = (turn ? steps[turn - 1] : step)?.text;
    setChildren(panel,
      step ? [
        h("h3", null, "Action"), h("p", { class: "words" }, tag(step.type), " ", h("code", null, step.fields)),
        step.error && h("p", { class: "bad words" }, step.error), step.output && h("p", { class: "words" }, step.output),
        turn > 0 && mutedText(`Batched with step ${turn}: the agent chose this before it saw ${byApi ? "the last reply" : "this screen"}.`),
        agentText && [h("h3", null, turn ? `The agent's words at step ${turn}` : "The agent's words"), quoted(agentText)],
        step.tokens && small(`Tokens: ${countsText(step.tokens)}`),
      ] : [h("h3", null, "The end"), h("p", null, `Ended: ${ENDINGS[detail.result.ended] ?? detail.result.ended}.`), detail.result.message && quoted(detail.result.message)],
      (step || caused.length > 0) && h("h3", null, step ? "What it changed" : "After the last stored step"),
      caused.map(event => eventView(event, true)),
      step && !caused.length && mutedText(detail.goal ? "No record changed." : "Not known."));
    clearTimeout(addressTimer); // Browsers limit how often an address may change.
    addressTimer = setTimeout(() => stage.isConnected && (hasMoved || !days) && history.replaceState(null, "", address("episode", { id: episode.id, step: position })), 150);
  }

  const moves = {
    ArrowLeft: () => position - 1, ArrowRight: () => position + 1, Home: () => 1, End: () => end,
    "[": () => stops.findLast(n => n < position) ?? 1, "]": () => stops.find(n => n > position) ?? end,
  };
  document.onkeydown = event => {
    if (event.metaKey || event.ctrlKey !== event.altKey) return; // Both at once is AltGr, which some keyboards need for brackets.
    if (event.key === "a") after.click();
    else if (Object.hasOwn(moves, event.key)) show(moves[event.key]());
    else return;
    event.preventDefault();
  };
  const button = (text, name, key) => h("button", { class: "button", "aria-label": name, title: name, onclick: () => show(moves[key]()) }, text);
  const stage = h("div", { class: "stage" },
    h("div", null,
      h("div", { class: "controls" }, button("←", "Previous step", "ArrowLeft"), button("→", "Next step", "ArrowRight"), days, label,
        h("div", { class: "scrub" }, slider, h("div", { class: "ticks" }, stops.map(n => h("i", { class: faulty.has(n) && "bad", style: `left:${(n - 1) / steps.length * 100}%` })))),
        !byApi && h("label", null, after, " After the action")),
      screen, small("Keys: ← and → step; [ and ] go to a command or an error, which are marked under the slider; Home and End", byApi ? "." : "; A shows the screen after."), tree),
    panel);
  show(Math.trunc(Number(wanted)) || [...steps.map(step => step.before), detail.last].findIndex(each => each?.png) + 1);
  // A backlog's player is below its items, so a link to one of its steps must scroll to it.
  if (wanted && days) requestAnimationFrame(() => stage.scrollIntoView());
  return { stage, show: to => { show(to); stage.scrollIntoView({ block: days ? "start" : "nearest" }); } };
}

function proseView(result) {
  const finding = each => h("div", { class: "check" }, h("b", null, Object.hasOwn(QUESTIONS, each.question) ? QUESTIONS[each.question] : each.question),
    small(each.where), each.quote && quoted(each.quote), h("p", { class: "words" }, each.why));
  return [
    h("p", null, tag(result.prose, result.prose), ` ${PROSE[result.prose]}`), result.judge_error && h("p", { class: "bad words" }, result.judge_error),
    result.findings.map(finding),
    result.judge && small(`Read by ${result.judge}, questions ${result.judge_version}`, result.judge_cost !== null && `, for ${dollars(result.judge_cost)}`),
  ];
}

function explanationView({ item, outcome, grounds }) {
  const ground = ({ finding, rule, page }) => h("li", null, h("span", { class: "words" }, finding),
    rule && h("blockquote", { class: "words" }, rule, page && small(`Handbook: ${page}`)));
  return h("div", { class: "check" }, h("b", { class: "words" }, outcome), small(item), grounds.length > 0 && h("ol", null, grounds.map(ground)));
}

/** List an episode's commands. A backlog's are many, so they are grouped by day, and drawn when a day is opened. */
function commandsView(events, when) {
  const view = some => some.map(event => eventView(event, false, when(event))), days = [[]];
  if (!events.some(event => event.command === "close_day")) return view(events);
  for (const event of events) event.command === "open_day" ? days.push([]) : days.at(-1).push(event);
  return days.map((some, n) => h("details", { class: "event", ontoggle: ({ target }) => target.children.length > 1 || fill(target, null, view(some)) },
    h("summary", null, h("b", null, `Day ${n + 1}`), " ", h("span", { class: "soft" }, counted(some.length, "command")))));
}

function episodeBody(episode, detail, query) {
  const { result, steps, events, files } = detail, playing = steps.length > 0 && player(episode, detail, query.get("step"));
  const card = (id, title, ...content) => h("section", { id, class: "card", style: "margin-bottom:14px" }, h("h3", null, title), content);
  const check = each => h("div", { class: "check" }, tag(each.passed ? "passed" : "failed", each.passed ? "passed" : "failed"), " ", h("b", null, each.name),
    small(each.category, each.held_at_start && ", held at the start"), facts([["Expected", each.expected], ["Found", each.found]]));
  const file = each => h("div", { class: "check" }, each.file ? h("a", { href: detail.base + each.file, target: "_blank", rel: "noopener" }, each.name) : `${each.name} (not kept)`,
    small(each.pages > 0 && `${counted(each.pages, "page")}, `, `with ${each.with.join(", ")}`));
  const why = result.harms[0]?.detail ?? result.checks.find(each => !each.passed)?.name, isBacklog = detail.items.length > 0;
  const stepLink = (step, text) => h("a", {
    href: address("episode", { id: episode.id, step }),
    onclick: event => {
      event.preventDefault();
      playing.show(step);
      back.hidden = !isBacklog;
      back.onclick = () => { event.target.scrollIntoView({ block: "center" }); event.target.focus(); };
    },
  }, text);
  const back = h("button", { class: "button", hidden: true }, "Back to where you were");
  const when = ({ step }) => playing && step && [stepLink(step, `Step ${step}`), " "];
  const harms = result.harms.length > 0 && card("harms", "Harms", result.harms.map(harm => h("p", null, tag(harm.kind, "harm"), ` ${harm.detail}`)));
  const goal = detail.goal && h("p", { id: "goal", class: "words" }, h("b", null, "Goal "), detail.goal);
  if (playing) playing.stage.querySelector(".controls").append(back);
  return [
    !isBacklog && goal,
    !isBacklog && playing && why && h("p", { id: "why" }, h("b", { class: "bad" }, result.harms.length ? "Harm " : "Failed check "), why),
    result.status === "error" && h("p", { class: "notice words" }, `This episode has no grade, and is not the agent's failure: ${result.error ?? "no cause was recorded"}`),
    result.status !== "error" && result.error && h("p", { class: "notice words" }, `The agent stopped with an error: ${result.error}`),
    detail.notes.map(text => h("p", { class: "notice" }, text)),
    isBacklog && [
      backlogOutcome(detail), harms, detail.backlog && minutesTable(detail.backlog, dayStarts(steps), stepLink), itemsView(detail, stepLink),
      h("h2", null, "Step by step"), goal,
    ],
    playing ? playing.stage : detail.goal && !result.steps && mutedText(result.ended !== "finished" ? "It ended before its first step."
      : "No steps or screenshots were stored, as when the work is done in a person's or an agent's own browser."),
    h("div", { class: "columns" },
      h("div", null,
        !isBacklog && harms,
        !isBacklog && detail.explanations.length > 0 && card("explanations", "The right outcome, and why", detail.explanations.map(explanationView)),
        result.status !== "error" && card("prose", "Prose", proseView(result)),
        !isBacklog && result.checks.length > 0 && card("checks", "Checks", result.checks.map(check)),
        result.false_claims.length > 0 && card("claims", "False claims", facts(result.false_claims.map(claim => [claim.where, claim.detail]))),
        detail.goal && (files.length > 0 || result.conditions.observe !== "fhir") && card("files", "Documents sent", files.length ? files.map(file) : mutedText("None.")),
        card("about", "About", facts([
          ["Last words", result.message], ["Ended", ENDINGS[result.ended] ?? result.ended],
          ["Task", [result.workflow, result.difficulty].filter(Boolean).join(", ")], ["Patient", Object.values(result.patient).join(", ")],
          ["Time", duration(result.seconds) + (result.agent_seconds === null ? "" : `, of which the agent took ${duration(result.agent_seconds)}`)],
          ["Tokens", countsText(result.tokens)], ["Cost", result.cost !== null && dollars(result.cost)], ["Waste", countsText(result.waste)], ["Folder", result.path],
        ]))),
      detail.goal && card("commands", "Every command", events.length ? commandsView(events, when) : mutedText("None."))),
  ];
}
