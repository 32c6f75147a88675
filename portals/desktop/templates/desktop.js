// Tabs, and a history for each. The browser's own Back would rewind a hidden tab and erase its form.
(() => {
  const trails = {};  // For each tab, the addresses visited, the place among them, and where the caret was.
  const loading = new Set();
  const frames = () => [...document.querySelectorAll("iframe")];
  const front = () => document.querySelector("iframe:not([inert])");
  const trail = tab => trails[tab] ??= {urls: [], at: -1};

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
    const {urls, at} = trail(front().dataset.tab);
    document.getElementById("back").disabled = at < 1;
    document.getElementById("forward").disabled = at >= urls.length - 1;
    dispatchEvent(new Event("tabpage"));  // The front tab may have another page, for find.js and lists.js.
  }

  window.desktop = {
    front,
    tabs: () => frames().map(frame => frame.dataset.tab),
    show(tab, url) {
      trail(front().dataset.tab).caret = front().contentDocument.activeElement;
      for (const frame of frames()) frame.inert = frame.dataset.tab !== tab;
      for (const button of document.querySelectorAll("[role=tab]")) button.ariaSelected = button.dataset.tab === tab;
      const frame = front();
      // A tab loads when it is first shown. Downloads is listed afresh each time.
      if (url || trail(tab).at < 0 || tab === "downloads") load(frame, url ?? frame.dataset.home, true);
      frame.contentWindow.focus();
      trail(tab).caret?.focus({preventScroll: true});
      refresh();
    },
    // For a desktop that nobody has touched, whose world has been replaced.
    restart() {
      delete trails[front().dataset.tab];
      load(front(), front().dataset.home, true);
    },
    cycle(steps) {
      this.show(this.tabs().at((frames().indexOf(front()) + steps) % frames().length));
    },
    traverse(steps) {
      const frame = front(), mine = trail(frame.dataset.tab);
      if (!mine.urls[mine.at + steps]) return false;
      mine.at += steps;
      load(frame, mine.urls[mine.at], false);
      frame.contentWindow.focus();
      return true;
    },
    arrived(tab, remember) {
      const page = frames().find(frame => frame.dataset.tab === tab).contentDocument, mine = trail(tab);
      const url = new URL(page.URL);
      url.searchParams.delete("done");  // A confirmation is shown once.
      if (remember && url.href !== mine.urls[mine.at]) mine.urls.length = ++mine.at;
      mine.urls[mine.at] = url.href;
      if (page.body.dataset.now) document.getElementById("now").textContent = page.body.dataset.now;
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
    if (button?.dataset.tab) desktop.show(button.dataset.tab);
    else if (button) desktop.traverse({back: -1, reload: 0, forward: 1}[button.id]);
  });
  addEventListener("mousedown", event => event.target.id === "find-text" || event.preventDefault());  // The keyboard stays where it is.
  addEventListener("load", () => front().contentWindow.focus());
})();
