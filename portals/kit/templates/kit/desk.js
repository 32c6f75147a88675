// Keeps a backlog's day and minutes right on the desktop, or above a portal that is open by itself.
// It has no timer. It takes them from each page that arrives, and asks for them when another window may have spent time.
if (!window.frameElement?.dataset.tab) (() => {
  const DESKTOP = {{ mount().path | tojson }};
  const windows = new BroadcastChannel({{ mount().draft_key | tojson }});
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const tellFrame = message => parent !== window && parent.postMessage({portalsim: "clock", ...message}, "*");
  let shown = null, firstDay = null;

  // Covers the page for good, since it is an earlier day's. Nothing more is opened, or charged, until the user asks.
  function cover(heading, text, onward) {
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
    for (const id of ["overnight", "time-up"]) document.getElementById(id)?.remove();
    const dialog = element("dialog", {id: "overnight", className: "question", ariaLabel: heading},
      element("h2", {}, heading), element("p", {}, text));
    const onclick = event => event.detail < 2 && location.replace(location.pathname.split("/", 4).join("/") + "/");
    if (onward) dialog.append(element("div", {className: "actions"}, element("button", {className: "primary", onclick}, onward)));
    dialog.onclose = () => dialog.isConnected && dialog.showModal();
    document.documentElement.append(dialog);
    dialog.showModal();
  }

  // Shows a reading of the clock, unless a later one has been shown. Returns whether it is new.
  function show(clock) {
    if (shown && clock.order <= shown.order) return false;
    const before = shown, isDesktop = Boolean(window.desktop);
    shown = clock;
    firstDay ??= clock.day;
    if (!before && !isDesktop) {  // Outside the body, which kit.js replaces with each page.
      document.body.before(element("aside", {id: "desk-bar", ariaLabel: "Working day"}, element("span", {id: "now"}),
        element("b", {id: "left", role: "timer"}), element("a", {href: DESKTOP, target: "_top"}, "Go to the desktop to end the day")));
    }
    for (const id of ["weekday", "now", "left"]) document.getElementById(id)?.replaceChildren(clock[id]);
    if (clock.closed) cover("The backlog is over", "The last working day has ended.");
    else if (clock.day !== firstDay) {
      if (clock.day !== before.day) {
        cover(`Day ${clock.day - 1} has ended`, `Day ${clock.day} of ${clock.days} is ${clock.today}. Its minutes run only as you work.`, `Begin day ${clock.day}`);
      }
    } else if (clock.is_over && isDesktop) {
      document.body.append(element("p", {id: "time-up", className: "alert warn offline", role: "alert"}, 'Today\'s time is up. Press "End day".'));
    }
    tellFrame(clock);
    return true;
  }

  // Asks the server, which takes no time. If it is stopped, the clock has not moved.
  async function refresh() {
    const reply = await fetch(DESKTOP + "clock").catch(() => null);
    if (reply?.ok) return show(await reply.json()) && windows.postMessage("moved");
    if (reply?.status !== 404) return;
    if (!shown?.closed) cover("This attempt has ended", "It was finished or discarded.");
    tellFrame({gone: true});
  }

  window.desk = {
    // Called by kit.js with each page that arrives in this window.
    arrived(page) {
      if (page.body.dataset.clock && show(JSON.parse(page.body.dataset.clock))) windows.postMessage("moved");
    },
    // Sends the desktop's form that ends the day.
    async endDay(form) {
      document.getElementById("not-ended")?.remove();
      if (await fetch(form.action, {method: "POST", body: new FormData(form)}).catch(() => null)) await refresh();
      if (shown.day !== firstDay || document.getElementById("overnight")) return;
      document.body.append(element("p", {id: "not-ended", className: "alert bad offline", role: "alert"}, 'The server did not answer. Press "End day" again.'));
    },
  };

  windows.onmessage = refresh;
  addEventListener("message", event => event.source === parent && event.data?.portalsim === "read-clock" && refresh());
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("DOMContentLoaded", () => desk.arrived(document));
})();
