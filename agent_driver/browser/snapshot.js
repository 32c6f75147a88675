// Reads all that the desktop and its tabs hold, and puts it into another desktop. It asks the portals for no page.
window.snapshot ??= (() => {
  const XHTML = "http://www.w3.org/1999/xhtml";
  const CLOCK = ["weekday", "now", "left"];
  const frames = () => [...document.querySelectorAll("iframe")];
  const isText = node => node?.matches?.("textarea, input[type=text], input[type=password], input[type=search]") ?? false;

  // A node is named by its path of child indexes from the body. The find bar's marks are left out, and drawn again.
  const childrenOf = node => [...node.childNodes].filter(child => !child.classList?.contains("found-marks"));
  function pathOf(node) {
    if (!node?.isConnected || !node.ownerDocument?.body.contains(node)) return null;
    const path = [];
    for (; node !== node.ownerDocument.body; node = node.parentNode) path.unshift(childrenOf(node.parentNode).indexOf(node));
    return path.includes(-1) ? null : path;
  }
  const nodeAt = (page, path) => path?.reduce((node, index) => childrenOf(node)[index], page.body);

  // Writes a node as data. HTML would not do, since parsing it does not always give the same nodes again.
  function describe(node) {
    if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeType === Node.TEXT_NODE ? node.data : "";
    const attributes = node.getAttributeNames().filter(name => name !== "data-found").map(name => [name, node.getAttribute(name)]);
    const data = [node.localName, attributes, childrenOf(node).map(describe)];
    return node.namespaceURI === XHTML ? data : [...data, node.namespaceURI];
  }

  function create(page, data) {
    if (typeof data === "string") return page.createTextNode(data);
    const [name, attributes, children, space] = data, element = page.createElementNS(space ?? XHTML, name);
    for (const [key, value] of attributes) element.setAttribute(key, value);
    for (const child of children) element.append(create(page, child));
    return element;
  }

  const fieldsIn = page => [...page.querySelectorAll("input:not([type=hidden], [type=file]), select, textarea")];
  const valueKey = field => field.tagName === "SELECT" ? "selectedIndex" : /^(checkbox|radio)$/.test(field.type) ? "checked" : "value";
  const caretOf = field => isText(field) ? [field.selectionStart, field.selectionEnd, field.selectionDirection] : null;
  const canScroll = element => /auto|scroll/.test(getComputedStyle(element).overflow)
    && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);

  // Returns a place in a page as a path and an offset. Any place outside the body is before or after all of it.
  function placeOf(page, node, offset) {
    const path = pathOf(node);
    return path ? [path, offset] : [null, [...page.documentElement.childNodes].indexOf(page.body) < offset ? 1 : 0];
  }
  const placeAt = (page, [path, offset]) => path ? [nodeAt(page, path), offset]
    : [page.documentElement, [...page.documentElement.childNodes].indexOf(page.body) + offset];

  // Reads what input has done to a page, which may be the desktop's own.
  function readInput(page) {
    const trace = desktop.traceOf(page), selection = page.getSelection(), list = page.querySelector("select:open");
    const {start} = trace, holder = start?.startContainer;
    const isWhole = start && holder.nodeType === Node.ELEMENT_NODE && pathOf(holder) && (!start.collapsed || !holder.hasChildNodes());
    return {
      values: fieldsIn(page).map(field => field[valueKey(field)]),
      carets: fieldsIn(page).map(caretOf),
      scroll: [page.defaultView.scrollX, page.defaultView.scrollY],
      panels: [...page.body.querySelectorAll("*")].filter(each => each.scrollTop || each.scrollLeft)
        .map(each => [pathOf(each), each.scrollLeft, each.scrollTop]),
      focus: page.activeElement === page.body || page.activeElement.tagName === "IFRAME" ? null : pathOf(page.activeElement),
      selection: selection.anchorNode && !isText(page.activeElement)
        && [placeOf(page, selection.anchorNode, selection.anchorOffset), placeOf(page, selection.focusNode, selection.focusOffset)],
      list: list && {path: pathOf(list), top: list.options[0]?.getBoundingClientRect().top},
      lists: [...trace.lists].filter(([each]) => each.isConnected && each !== list).map(([each, at]) => ({path: pathOf(each), ...at})),
      start: start && (isWhole ? {element: pathOf(holder)} : {
        place: holder.nodeType === Node.TEXT_NODE ? placeOf(page, holder.parentNode, childrenOf(holder.parentNode).indexOf(holder))
          : placeOf(page, holder, start.startOffset),
      }),
      byMouse: trace.byMouse,
      keyed: trace.keyed,
    };
  }

  function readTab(frame) {
    const page = frame.contentDocument, {urls, at, caret} = desktop.histories[frame.dataset.tab];
    const question = page.querySelector("dialog.question"), {button, focus} = desktop.traceOf(page).submitted ?? {};
    return {
      tab: frame.dataset.tab,
      history: {urls, at, caret: pathOf(caret)},
      url: page.URL,
      title: page.title,
      root: page.documentElement.cloneNode().outerHTML.replace("</html>", ""),
      head: page.head.innerHTML,
      theme: page.getElementById("theme") && describe(page.getElementById("theme")),
      body: describe(page.body),
      drafts: frame.contentWindow.kit.drafts.read(),
      hasDialog: Boolean(page.querySelector("dialog:modal:not(.question)")),
      question: question && {button: pathOf(button), focus: pathOf(focus)},
      input: readInput(page),
    };
  }

  // Lists the kinds of key that act on something in a page that cannot be read.
  function unreadable(page) {
    const {edited, key, pressed} = desktop.traceOf(page);
    let panel = pressed?.isConnected && !isText(pressed) ? pressed : null;
    while (panel && !canScroll(panel)) panel = panel.parentElement;
    return [
      edited?.isConnected && "undo",  // The history of edits.
      page.activeElement.tagName === "TEXTAREA" && /Up|Down/.test(key) && "scrolling",  // The column that the caret keeps to.
      panel && panel !== page.documentElement && "scrolling",  // Which panel they scroll while nothing has the focus.
    ].filter(Boolean);
  }

  // Returns the desktop's state as JSON, with `obstacle` if it cannot be copied.
  function read() {
    const loaded = frames().filter(frame => frame.contentWindow.kit), front = desktop.front();
    const pages = [document, ...loaded.map(frame => frame.contentDocument)], {at, caret} = desktop.find.read();
    const state = {
      tabs: [...loaded.filter(frame => frame !== front), front].map(readTab),
      storage: {...localStorage},
      clock: CLOCK.map(id => document.getElementById(id)?.textContent),
      isEnding: Boolean(document.getElementById("ending")?.open),
      find: {isOpen: !document.getElementById("find-bar").hidden, at, caret: pathOf(caret), tab: caret?.ownerDocument.defaultView.frameElement.dataset.tab},
      input: readInput(document),
      inFrame: document.activeElement === front,
      pointer: desktop.pointer,
    };
    const obstacle = desktop.pointer?.buttons ? "a mouse button is held"
      : state.tabs.slice(0, -1).some(tab => tab.input.list) ? "a list is open in a hidden tab" : null;
    return {state: JSON.stringify(state), obstacle, unreadable: pages.flatMap(unreadable)};
  }

  function bringToFront(tab) {
    for (const frame of frames()) frame.inert = frame.dataset.tab !== tab;
    for (const button of document.querySelectorAll("[role=tab]")) button.ariaSelected = button.dataset.tab === tab;
    desktop.front().contentWindow.focus();
    return desktop.front();
  }

  // Gives a frame the tab's styles, script, address and body.
  async function writePage(frame, tab) {
    const page = frame.contentDocument;
    if (!frame.contentWindow.kit) {  // An empty frame has the desktop's security policy, and so takes its nonce.
      const head = tab.head.replaceAll('<script nonce=""', `<script nonce="${document.querySelector("script").nonce}"`);
      page.open();
      const parsed = new Promise(resolve => frame.contentWindow.addEventListener("DOMContentLoaded", resolve));
      page.write(`<!doctype html>${tab.root}<head>${head}</head>\n<body></body></html>`);
      page.close();
      await parsed;
    }
    if (tab.theme && !page.getElementById("theme")) page.head.append(create(page, tab.theme));
    frame.contentWindow.history.replaceState(null, "", tab.url);
    page.title = tab.title;
    page.body.replaceWith(create(page, tab.body));
    frame.contentWindow.kit.drafts.write(tab.drafts);
  }

  function writeValues(page, input) {
    fieldsIn(page).forEach((field, n) => {
      if (field[valueKey(field)] !== input.values[n]) field[valueKey(field)] = input.values[n];
    });
  }

  // Opens the dialog that came with the page, and scrolls each closed list to where it was left.
  async function* writeDialogAndLists(page, tab) {
    page.querySelector("dialog.question")?.remove();
    if (tab.hasDialog) {
      page.querySelector("dialog").removeAttribute("open");
      page.defaultView.kit.showDialogOrProblem();
    }
    for (const {path, ...at} of tab.input.lists) {
      await page.defaultView.kit.settled();
      writeScroll(page, {...tab.input, scroll: at.scroll});
      yield* openList(page, {path, top: at.top});
      yield {key: "Escape"};
      yield {frame: true};
    }
  }

  function ask(page, question) {
    const button = nodeAt(page, question.button);
    if (!button.dataset.ask) throw new Error("the open question is not its button's");
    nodeAt(page, question.focus)?.focus({preventScroll: true});
    button.form.requestSubmit(button);  // It only asks.
  }

  // Adds a button over the whole page, whose events the page does not get.
  function addButton(page, [parent, offset]) {
    const button = page.createElement("button");
    button.type = "button";
    button.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; z-index: 1000";
    for (const type of ["mousedown", "click"]) button.addEventListener(type, event => event.stopPropagation());
    return parent.insertBefore(button, childrenOf(parent)[offset] ?? null);
  }

  // Makes Tab go on from an element, or from a place between nodes, by giving it the focus for a moment.
  function writeStart(page, start) {
    let place = start.place && placeAt(page, start.place);
    if (start.element) {
      // A control gets no tabindex. A list that has had one opens on its first option, whichever is chosen.
      const element = nodeAt(page, start.element), isPlain = !element.matches("[tabindex], a[href], button, input, option, select, textarea");
      if (isPlain) element.tabIndex = -1;
      element.focus({preventScroll: true});
      if (page.activeElement === element) element.blur();
      else place = [element.parentNode, childrenOf(element.parentNode).indexOf(element)];  // It is disabled.
      if (isPlain) element.removeAttribute("tabindex");
    }
    if (!place) return;
    const button = addButton(page, place);
    button.focus({preventScroll: true});
    button.remove();
  }

  // Leaves a page's browser state as its input did: what decides the focus ring, where Tab starts, and each caret.
  function* writeTrace(page, input) {
    if (input.byMouse) {  // Only real input counts.
      const button = addButton(page, [page.querySelector("dialog:modal") ?? page.body, 0]), {left, top} = button.getBoundingClientRect();
      yield {click: [left + 10, top + 10 + (page.defaultView.frameElement?.offsetTop ?? 0)]};
      if (input.keyed) yield {key: "F19"};
      button.remove();
    }
    if (input.start) writeStart(page, input.start);
    if (page.activeElement.tagName !== "IFRAME") page.activeElement.blur();
    page.getSelection().removeAllRanges();
    fieldsIn(page).forEach((field, n) => String(caretOf(field)) === String(input.carets[n]) || field.setSelectionRange(...input.carets[n]));
    if (input.selection) page.getSelection().setBaseAndExtent(...input.selection.flatMap(place => placeAt(page, place)));
    Object.assign(desktop.traceOf(page), {byMouse: input.byMouse, keyed: input.keyed, key: null});
  }

  function writeScroll(page, input) {
    for (const [path, left, top] of input.panels) nodeAt(page, path).scrollTo(left, top);
    page.defaultView.scrollTo(...input.scroll);
  }

  // Opens a list, and scrolls it until its first option is at `top`. Only its options can scroll it.
  function* openList(page, {path, top}) {
    const list = nodeAt(page, path), [first] = list.options;
    list.focus({preventScroll: true});
    list.showPicker();
    yield {frame: true};
    if (!first || first.getBoundingClientRect().top === top) return;
    first.scrollIntoView({block: "start", container: "nearest"});
    first.style.scrollMarginTop = `${top - first.getBoundingClientRect().top}px`;
    first.scrollIntoView({block: "start", container: "nearest"});
    first.removeAttribute("style");
  }

  // Puts a state into a desktop that has had no input. It yields whenever it needs a real click, key press or frame.
  async function* write(state) {
    const pageOf = tab => frames().find(frame => frame.dataset.tab === tab).contentDocument;
    Object.assign(localStorage, state.storage);
    for (const tab of state.tabs) {
      const frame = bringToFront(tab.tab), page = frame.contentDocument;
      await writePage(frame, tab);
      frame.contentWindow.focus();
      writeValues(page, tab.input);
      desktop.histories[tab.tab] = {...tab.history};
      desktop.arrived(tab.tab, false);
      yield* writeDialogAndLists(page, tab);
      if (tab.question) ask(page, tab.question);
      desktop.histories[tab.tab].caret = nodeAt(page, tab.history.caret);
      yield* writeTrace(page, tab.input);
    }
    const front = state.tabs.at(-1), page = pageOf(front.tab), {find} = state;
    CLOCK.forEach((id, n) => document.getElementById(id)?.replaceChildren(state.clock[n]));
    document.getElementById("find-bar").hidden = !find.isOpen;
    document.documentElement.classList.toggle("finding", find.isOpen);
    writeValues(document, state.input);
    if (state.isEnding) document.getElementById("ending").showModal();
    if (state.input.start || !state.inFrame) {
      window.focus();
      yield* writeTrace(document, state.input);
    }
    await desktop.settled();
    for (const tab of state.tabs) writeScroll(pageOf(tab.tab), tab.input);
    if (state.inFrame) page.defaultView.focus();
    if (front.input.list) yield* openList(page, front.input.list);
    const [focused, input] = state.inFrame ? [page, front.input] : [document, state.input];
    nodeAt(focused, input.focus)?.focus({preventScroll: true});
    writeScroll(focused, input);
    await desktop.find.write({at: find.at, caret: find.caret && nodeAt(pageOf(find.tab), find.caret)});
    return state.pointer ?? null;
  }

  let writing;
  return {
    read,
    // Starts to write a state or, with none, goes on. Returns what the generator yields or returns.
    write: state => (writing = state ? write(JSON.parse(state)) : writing).next(),
  };
})();
