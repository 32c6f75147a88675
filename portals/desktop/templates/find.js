// Find in page: a bar under the front tab, since a headless browser has none. While it is closed it does nothing.
(() => {
  const MAX_MATCHES = 1000;  // As in a browser's own bar.
  const STYLE = `
    ::highlight(found) { color: var(--match-text); background: var(--match-fill); }
    ::highlight(found-current) { color: var(--match-text); background: var(--match-current-fill); }
    [data-found] { background: var(--match-fill) !important; }
    [data-found=current] { background: var(--match-current-fill) !important; }
    img[data-found] { outline: 4px solid var(--match-current-fill); }
    .viewer .tools { z-index: 1; }
    .found-marks { position: relative; margin: 0 auto; mix-blend-mode: multiply; pointer-events: none; }
    .found-marks i { position: absolute; padding: 2px; margin: -2px; box-sizing: content-box; }`;
  const NOTES = {
    scan: "This document page is a picture, so its words cannot be searched.",
    more: "Only this page of the document is searched.",
    failed: "The document could not be searched. Try again.",
  };
  const part = name => document.getElementById(`find-${name}`);
  const isOpen = () => part("bar")?.hidden === false;  // The first tab may arrive before the bar is parsed.
  let matches = [];  // A match is {range} in the page's text, or {elements}: a field, or the marks over a document.
  let at = -1;  // The index of the current match.
  let marked;  // The page that shows the matches, its body at that time, and the style that was added to it.
  let caret;  // What had the focus before the bar.
  let latestSearch = 0, work = Promise.resolve();

  // Returns text in lower case, with no accents and single spaces. `places` gets each character's place in the original.
  function fold(text, places = []) {
    let folded = "";
    for (let place = 0; place < text.length; place++) {
      const letter = /\s/.test(text[place]) ? (folded.endsWith(" ") ? "" : " ")
        : text[place].normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[‘’]/, "'").replace(/[“”]/, '"');
      folded += letter;
      for (let n = 0; n < letter.length; n++) places.push(place);
    }
    return folded;
  }

  function* spans(text, wanted) {
    const places = [], folded = fold(text, places);
    for (let from = folded.indexOf(wanted); from >= 0; from = folded.indexOf(wanted, from + wanted.length)) {
      yield [places[from], places[from + wanted.length - 1] + 1];
    }
  }

  // Lists the matches under `root`, in reading order. A phrase may run across inline elements, but not from block to block.
  function inText(root, wanted) {
    const page = root.ownerDocument, found = [];
    let nodes = [];
    function point(offset, end) {
      for (const node of nodes) {
        if (offset < node.length + end) return [node, offset];
        offset -= node.length;
      }
    }
    function flush() {
      for (const [from, to] of spans(nodes.map(node => node.data).join(""), wanted)) {
        const range = page.createRange();
        range.setStart(...point(from, 0));
        range.setEnd(...point(to, 1));
        if (range.getBoundingClientRect().width) found.push({range});
      }
      nodes = [];
    }
    (function walk(parent) {
      for (const node of parent.childNodes) {
        if (node.nodeType === Node.TEXT_NODE) nodes.push(node);
        if (node.nodeType !== Node.ELEMENT_NODE || node.matches(".unseen")) continue;
        const style = page.defaultView.getComputedStyle(node), apart = !style.display.startsWith("inline") || node.matches("br, input, select, textarea");
        if (style.display === "none" || style.visibility === "hidden") continue;
        if (apart) flush();
        if (node.tagName === "SELECT" && node.options[0]?.getClientRects().length) walk(node);  // It is open.
        else if (node.matches("input[type=text], select, textarea")) {
          const text = node.tagName === "SELECT" ? node.selectedOptions[0]?.text ?? "" : node.value;
          if (fold(text).includes(wanted)) found.push({elements: [node]});
        } else if (node.matches("img[data-page]")) {
          flush();
          found.push({picture: node});
        } else walk(node);
        if (apart) flush();
      }
    })(root);
    flush();
    return found;
  }

  // Asks the server where the text is on a document's page. It gives only boxes, in shares of the width and height.
  async function inDocument(picture, text) {
    try {
      const reply = await fetch(`find?${new URLSearchParams({page: picture.dataset.page, text})}`);
      return await reply.json();
    } catch {
      return {matches: [], note: "failed"};
    }
  }

  function marks(picture, found) {
    const layer = Object.assign(picture.ownerDocument.createElement("div"), {className: "found-marks"});
    layer.style.width = `${picture.width}px`;
    picture.before(layer);
    return found.map(boxes => ({elements: !boxes.length ? [picture] : boxes.map(box => {
      for (let turn = 0; turn < picture.dataset.turn; turn += 90) box = [1 - box[3], box[0], 1 - box[1], box[2]];
      const [left, top, right, bottom] = box.map((share, n) => Math.round(share * (n % 2 ? picture.height : picture.width)));
      const mark = layer.appendChild(picture.ownerDocument.createElement("i"));
      mark.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
      return mark;
    })}));
  }

  function clearMarks() {
    if (marked) {
      const {page, style} = marked;
      page.defaultView?.CSS.highlights.clear();
      page.adoptedStyleSheets = page.adoptedStyleSheets.filter(each => each !== style);
      for (const layer of page.querySelectorAll(".found-marks")) layer.remove();
      for (const each of page.querySelectorAll("[data-found]")) delete each.dataset.found;
    }
    [matches, marked] = [[], null];
  }

  function draw() {
    const view = marked.page.defaultView, ranges = some => new view.Highlight(...some.flatMap(each => each?.range ?? []));
    view.CSS.highlights.set("found", ranges(matches.filter((_, n) => n !== at)));
    view.CSS.highlights.set("found-current", ranges([matches[at]]));
    for (const element of matches.flatMap(each => each.elements ?? [])) element.dataset.found = "";
    for (const element of matches[at]?.elements ?? []) element.dataset.found = "current";
    const none = Boolean(part("text").value.trim()) && !matches.length;
    part("count").textContent = matches.length ? `${at + 1}/${matches.length}${matches.length === MAX_MATCHES ? "+" : ""}` : none ? "0/0" : "";
    part("text").classList.toggle("none", none);
    part("previous").disabled = part("next").disabled = !matches.length;
  }

  // Scrolls each panel that hides the current match, and then the page, to put it in the middle.
  function reveal() {
    if (!matches[at]) return;
    const {page} = marked, target = matches[at].range ?? matches[at].elements[0], root = page.documentElement;
    const holder = (matches[at].range?.startContainer ?? target).parentElement;
    if (holder.tagName === "OPTION") return holder.scrollIntoView({block: "nearest"});
    for (let panel = holder; panel; panel = panel.parentElement) {
      const style = page.defaultView.getComputedStyle(panel);
      if (panel !== root && !/auto|scroll/.test(style.overflow)) {
        if (style.position === "fixed") return;
        continue;
      }
      const box = target.getBoundingClientRect(), {left, top} = panel === root ? {left: 0, top: 0} : panel.getBoundingClientRect();
      const toolbar = panel === root && holder.closest(".sheet")?.closest(".viewer")?.querySelector(".tools").offsetHeight || 0;
      const by = (from, to, start, size) => from < start || to > start + size ? Math.min((from + to - size) / 2, from) - start : 0;
      panel.scrollBy(by(box.left, box.right, left, panel.clientWidth), by(box.top, box.bottom, top + toolbar, panel.clientHeight - toolbar));
      if (style.position === "fixed") return;
    }
  }

  // Searches the front tab. After `typing` it scrolls to the first match, and after a change of page it does not.
  function search(typing) {
    const thisSearch = ++latestSearch;
    work = work.then(async () => {
      const page = desktop.front().contentDocument, text = part("text").value;
      if (thisSearch !== latestSearch || !page?.body) return;
      const root = page.querySelector("dialog[open]") ?? page.body, found = text.trim() ? inText(root, fold(text)) : [];
      for (const each of found) if (each.picture) each.reply = await inDocument(each.picture, text);
      if (thisSearch !== latestSearch) return;
      const same = marked?.body === page.body, style = new page.defaultView.CSSStyleSheet();
      clearMarks();
      style.replaceSync(STYLE);
      page.adoptedStyleSheets = [...page.adoptedStyleSheets, style];
      marked = {page, body: page.body, style};
      matches = found.flatMap(each => each.picture ? marks(each.picture, each.reply.matches) : each).slice(0, MAX_MATCHES);
      at = Math.min(typing ? 0 : same ? at : -1, matches.length - 1);
      part("note").textContent = NOTES[found.find(each => each.picture)?.reply.note] ?? "";
      draw();
      if (typing) reveal();
    }).catch(reportError);
  }

  function step(by) {
    work = work.then(() => {
      if (!matches.length) return;
      at = (Math.max(at, by < 0 ? 0 : -1) + by + matches.length) % matches.length;
      draw();
      reveal();
    }).catch(reportError);
  }

  function open() {
    const closed = !isOpen();
    if (document.activeElement !== part("text")) caret = desktop.front().contentDocument.activeElement;
    part("bar").hidden = false;
    document.documentElement.classList.add("finding");
    window.focus();
    part("text").focus();
    part("text").select();
    if (closed) search(false);
  }

  function close() {
    const typing = document.activeElement === part("text");
    latestSearch++;
    clearMarks();
    part("bar").hidden = true;
    document.documentElement.classList.remove("finding");
    if (!typing) return;
    desktop.front().contentWindow.focus();
    if (caret?.ownerDocument === desktop.front().contentDocument) caret.focus({preventScroll: true});
  }

  function onKey(event) {
    const key = event.key?.toLowerCase(), command = (event.ctrlKey || event.metaKey) && !event.altKey;
    const inBar = event.target === part("text") && !event.isComposing;
    if (command && key === "f" && !event.shiftKey) open();
    else if (key === "f3" || (command && key === "g") || (inBar && key === "enter" && !command)) {
      if (!isOpen()) open();
      step(event.shiftKey ? -1 : 1);
    } else if (inBar && key === "enter") {
      const link = matches[at]?.range?.startContainer.parentElement.closest("a[href]");
      close();
      link?.click();
    } else if (inBar && /^page(up|down)$/.test(key) && !command) {
      desktop.front().contentWindow.scrollBy(0, desktop.front().clientHeight * (key === "pageup" ? -.875 : .875));
    } else if (key === "escape" && isOpen() && !event.target.matches?.("option")) close();
    else return;
    event.preventDefault();
  }

  const again = () => isOpen() && search(false);
  desktop.finding = () => work;
  desktop.find = {  // For a snapshot of the screen.
    read: () => ({at, caret}),
    async write(state) {
      again();
      await work;
      ({at, caret} = state);
      if (marked) draw();
    },
  };
  if (!window.Highlight) return;  // An older browser keeps its own bar.
  addEventListener("keydown", onKey, true);
  addEventListener("input", () => search(true));
  addEventListener("click", event => {
    const name = event.target.closest?.("#find-bar button")?.id;
    if (name) name === "find-close" ? close() : step(name === "find-next" ? 1 : -1);
  });
  addEventListener("tabpage", () => {
    desktop.front().contentWindow.addEventListener("keydown", onKey, true);
    for (const type of ["input", "click"]) desktop.front().contentWindow.addEventListener(type, again);
    again();
  });
})();
