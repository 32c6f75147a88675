// Returns the lines of text that are inside the viewport and not covered, and the visible part of each document page.
// A screen that has not changed since the last call is not read again, and gives nothing.
scrolled => {
  const page = desktop.front().contentDocument, view = page.defaultView, lines = [document.querySelector("time").textContent];
  const state = [page.body, view.scrollY, page.querySelector("select:open")], last = window.lastLook ?? [];
  window.lastLook = state;
  if (!scrolled && state.every((part, n) => part === last[n])) return {lines: [], papers: []};
  const walker = page.createTreeWalker(page.body, NodeFilter.SHOW_TEXT), range = page.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.replace(/\s+/g, " ").trim();
    if (!text) continue;
    range.selectNodeContents(node);
    const box = range.getClientRects()[0];
    if (!box || box.top < 0 || range.getBoundingClientRect().bottom > view.innerHeight) continue;
    const hit = page.elementFromPoint(box.left + Math.min(4, box.width / 2), box.top + box.height / 2);
    if (hit && (hit.contains(node) || node.parentElement.contains(hit))) lines.push(text);
  }
  const covered = page.querySelector(".viewer .tools")?.getBoundingClientRect().bottom ?? 0;
  const papers = page.querySelector("dialog") ? [] : [...page.querySelectorAll("img[data-page]")].map(image => {
    const box = image.getBoundingClientRect();
    return [image.dataset.page, +image.dataset.turn, (covered - box.top) / box.height, (view.innerHeight - box.top) / box.height];
  });
  return {lines, papers};
}
