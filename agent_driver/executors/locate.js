// Locate the target of an intent on the screen. Return its point as {x, y}, or a scroll that brings it nearer as
// {x, y, dy}, or {missing} with what the page says instead. `within` is text of the target's row or group.
// With a point come `others`: the tabs, options or radio buttons that could be chosen instead.
(kind, name, within) => {
  const tidy = text => (text ?? "").replace(/\s+/g, " ").trim();
  const matches = (text, wanted) => wanted.endsWith("*") ? tidy(text).startsWith(wanted.slice(0, -1)) : tidy(text) === wanted;
  const centre = box => ({x: Math.round(box.left + Math.min(box.width / 2, 60)), y: Math.round(box.top + box.height / 2)});
  const frame = desktop.front(), page = frame.contentDocument, view = frame.contentWindow;
  const top = frame.getBoundingClientRect().top;
  if (kind === "tab") {
    const tabs = [...document.querySelectorAll("[role=tab]")], tab = tabs.find(each => each.dataset.tab === name);
    const others = tabs.map(each => each.dataset.tab).filter(id => id !== frame.dataset.tab);
    return {...centre(tab.getBoundingClientRect()), text: tidy(tab.textContent), on: frame.dataset.tab === name, others};
  }
  if (kind === "rest") {
    const left = page.documentElement.scrollHeight - view.scrollY - view.innerHeight;
    return {x: innerWidth >> 1, y: innerHeight >> 1, dy: left > 24 ? view.innerHeight - 120 : 0};
  }

  const all = selector => [...(page.querySelector("dialog") ?? page.body).querySelectorAll(selector)];
  const labelled = control => matches(control.getAttribute("aria-label") ?? control.labels?.[0]?.textContent, name);
  const inside = (element, selector, part) => !within || tidy((part ? element.closest(selector)?.querySelector(part) : element.closest(selector))?.textContent).includes(within);
  const target = {
    click: () => all("a[href], button:not(.unseen)").find(each => matches(each.getAttribute("aria-label") ?? each.textContent, name) && inside(each, "tr, nav")),
    field: () => all("input[type=text], input[type=password], textarea, select").find(labelled),
    option: () => all("select:open option").find(each => matches(each.textContent, name)),
    tick: () => all("input[type=checkbox], input[type=radio]").find(each => labelled(each) && inside(each, "fieldset", "legend")),
    value: () => all("dt").find(each => matches(each.textContent, name))?.nextElementSibling,
    text: () => all("*").find(each => tidy(each.textContent).includes(name) && ![...each.children].some(child => tidy(child.textContent).includes(name))),
  }[kind]();
  if (!target) return {missing: all("[role=alert], .wrong").map(each => tidy(each.textContent)).join(" ") || page.title};

  const box = target.getClientRects()[0], point = centre(box), hit = page.elementFromPoint(point.x, point.y);
  if (hit && target.contains(hit) && box.top >= 0 && box.bottom <= view.innerHeight) {
    const chosen = target.tagName === "SELECT" ? tidy(target.selectedOptions[0]?.textContent) : target.value;
    const rivals = target.type === "radio" ? all("input[type=radio]").filter(each => each.name === target.name) : [...target.options ?? []];
    const others = rivals.filter(each => each.value && !each.disabled && !each.checked && !each.selected).map(each => tidy((each.labels?.[0] ?? each).textContent));
    return {x: point.x, y: point.y + top, text: tidy(target.textContent), value: chosen, on: target.checked, others, hidden: target.type === "password"};
  }
  // Scroll from a spot inside whatever scrolls it: an open list, a dialog's list, or the page.
  let spot = {x: view.innerWidth >> 1, y: view.innerHeight >> 1};
  if (kind === "option") {
    const shown = all("select:open option").map(each => [each, centre(each.getBoundingClientRect())]).filter(([each, at]) => page.elementFromPoint(at.x, at.y) === each);
    spot = shown[shown.length >> 1][1];
  } else if (target.closest("dialog .list")) {
    spot = centre(target.closest("dialog .list").getBoundingClientRect());
  }
  const aside = point.x < 0 || point.x >= page.documentElement.clientWidth;
  return {x: spot.x, y: spot.y + top, dy: point.y - spot.y, ...(aside && {dx: point.x - spot.x})};
}
