// The desktop's tabs, each with a history of its own. The browser's own Back would rewind a hidden tab and erase its form.
(() => {
  const histories = {};  // For each tab, the addresses visited, the current one's index, and the focused element.
  const loading = new Set();
  const frames = () => [...document.querySelectorAll("iframe")];
  const front = () => document.querySelector("iframe:not([inert])");
  const historyOf = tab => histories[tab] ??= {urls: [], at: -1};

  function load(frame, url, remember) {
    if (frame.contentWindow.kit) return frame.contentWindow.kit.go(url, {}, remember);
    const loaded = new Promise(resolve => frame.addEventListener("load", resolve, {once: true})).then(() => {
      loading.delete(loaded);
      refresh();
      if (frame === front()) frame.contentWindow.focus();
    });
    loading.add(loaded);
    frame.contentWindow.location.replace(url);
  }

  function refresh() {
    const {urls, at} = historyOf(front().dataset.tab);
    document.getElementById("back").disabled = at < 1;
    document.getElementById("forward").disabled = at >= urls.length - 1;
    dispatchEvent(new Event("tabpage"));  // Tells find.js and lists.js that the front tab may have another page.
  }

  window.desktop = {
    front,
    histories,
    tabs: () => frames().map(frame => frame.dataset.tab),
    show(tab, url) {
      historyOf(front().dataset.tab).caret = front().contentDocument.activeElement;
      for (const frame of frames()) frame.inert = frame.dataset.tab !== tab;
      for (const button of document.querySelectorAll("[role=tab]")) button.ariaSelected = button.dataset.tab === tab;
      const frame = front();
      // A tab loads when it is first shown. Downloads is listed afresh each time.
      if (url || historyOf(tab).at < 0 || tab === "downloads") load(frame, url ?? frame.dataset.home, true);
      frame.contentWindow.focus();
      historyOf(tab).caret?.focus({preventScroll: true});
      refresh();
    },
    // Loads the front tab's home page again, for an untouched desktop whose world has been replaced.
    restart() {
      delete histories[front().dataset.tab];
      load(front(), front().dataset.home, true);
    },
    cycle(steps) {
      this.show(this.tabs().at((frames().indexOf(front()) + steps) % frames().length));
    },
    // Goes back or forward in the front tab's history, or reloads for 0. Returns whether there was such a page.
    traverse(steps) {
      const frame = front(), visited = historyOf(frame.dataset.tab);
      if (!visited.urls[visited.at + steps]) return false;
      visited.at += steps;
      load(frame, visited.urls[visited.at], false);
      frame.contentWindow.focus();
      return true;
    },
    // Called by kit.js when a tab shows a new page. With `remember`, the page is added to the tab's history.
    arrived(tab, remember) {
      const frame = frames().find(each => each.dataset.tab === tab), page = frame.contentDocument, visited = historyOf(tab);
      frame.toggleAttribute("data-opened", true);
      const url = new URL(page.URL);
      url.searchParams.delete("done");  // A confirmation is shown once.
      if (remember && url.href !== visited.urls[visited.at]) visited.urls.length = ++visited.at;
      visited.urls[visited.at] = url.href;
      for (const id of page.body.dataset.now ? ["weekday", "now"] : []) document.getElementById(id).textContent = page.body.dataset[id];
      refresh();
    },
    // Resolves when nothing that any tab has started is still to be drawn.
    async settled() {
      while (loading.size) await Promise.all(loading);
      await Promise.all([document.fonts.ready, ...frames().map(frame => frame.contentWindow.kit?.settled())]);
      await desktop.finding();
    },
  };

  addEventListener("click", event => {
    const button = event.target.closest?.("header button");
    if (button?.dataset.tab && event.detail > 1) return;  // A double click opens a tab's page once.
    if (button?.dataset.tab) desktop.show(button.dataset.tab);
    else if (button?.id === "end-day") document.getElementById("ending").showModal();
    else if (button) desktop.traverse({back: -1, reload: 0, forward: 1}[button.id]);
  });
  // Ends a backlog's day.
  addEventListener("submit", event => {
    event.preventDefault();
    event.target.closest("dialog").close();
    if (event.submitter.value !== "yes") return front().contentWindow.focus();
    const ended = desk.endDay(event.target).finally(() => loading.delete(ended));
    loading.add(ended);
  });
  addEventListener("mousedown", event => event.target.id === "find-text" || event.preventDefault());  // The keyboard stays where it is.
  addEventListener("load", () => front().contentWindow.focus());
})();
