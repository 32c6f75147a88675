// Return the text that is inside the viewport and not covered, and the visible part of each document page. `lines` has
// each piece of text, and `passages` joins those of one paragraph, table row or labelled value. Unless `always` is set,
// a page that has not been replaced or scrolled since the last call is not read again, and gives nothing.
always => {
  const page = desktop.front().contentDocument, view = page.defaultView, clock = document.querySelector("time").textContent;
  const state = [page.body, view.scrollY, page.querySelector("select:open")], last = window.lastLook ?? [];
  window.lastLook = state;
  if (!always && state.every((part, n) => part === last[n])) return {lines: [], passages: [], papers: []};

  const lines = [clock], groups = new Map(), heads = [];
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.replace(/\s+/g, " ").trim(), parent = node.parentElement;
    if (!text) continue;
    range.selectNodeContents(node);
    const box = range.getClientRects()[0];
    if (!box || box.top < 0 || range.getBoundingClientRect().bottom > view.innerHeight) continue;
    const hit = page.elementFromPoint(box.left + Math.min(4, box.width / 2), box.top + box.height / 2);
    if (!hit || !(hit.contains(node) || parent.contains(hit))) continue;
    lines.push(text);
    if (parent.closest("svg")) continue;  // The ticks of a chart's axis.
    const part = parent.closest("option, dt, dd, td, th, li, p, label, h1, h2, h3, legend, nav a, div") ?? parent;
    const group = {DD: part.previousElementSibling, TD: part.parentElement, TH: part.parentElement}[part.tagName] ?? part;
    if (part.tagName === "TH") heads.push([part, text.replace(/[\u25b2-\u25be]/g, "").trim()]);
    const parts = groups.get(group) ?? groups.set(group, new Map()).get(group);
    const goesOn = node.previousSibling?.nodeName === "WBR" || /^[.,;:)]/.test(node.data);
    parts.set(part, parts.has(part) ? parts.get(part) + (goesOn ? "" : " ") + text : text);
  }
  const isAbove = (head, cell) => head.offsetLeft === cell.offsetLeft && head.offsetTop < cell.offsetTop && head.closest("table") === cell.closest("table");
  const headOf = cell => cell.tagName === "TD" && cell.colSpan === 1 && heads.findLast(([head]) => isAbove(head, cell))?.[1];
  const passages = [...groups].map(([group, parts]) => [...parts]
    .map(([part, text]) => (headOf(part) ? `${headOf(part)}: ` : "") + text)
    .join(group.tagName === "DT" ? ": " : " | "));

  const covered = page.querySelector(".viewer .tools")?.getBoundingClientRect().bottom ?? 0;
  const papers = page.querySelector("dialog") ? [] : [...page.querySelectorAll("img[data-page]")].map(image => {
    const box = image.getBoundingClientRect();
    return [image.dataset.page, +image.dataset.turn, (covered - box.top) / box.height, (view.innerHeight - box.top) / box.height];
  });
  return {lines, passages: [clock, ...passages], papers};
}
