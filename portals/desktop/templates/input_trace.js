// Records what input leaves behind in the browser and no script can read back, so that a screen can be copied.
(() => {
  const traces = new WeakMap();
  let pressing = null, tabbing = false;  // What is about to move the focus: a press on that element, or the Tab key.

  // Returns a page's trace, which has these fields once they have happened:
  // `start`, a range at the node from which Tab goes on when nothing has the focus;
  // `byMouse` and `keyed`, which decide whether the focus gets a ring: what last moved it, and whether a key has been
  // pressed since the mouse last did; `pressed`, `edited` and `key`, the latest of each; `submitted`; and `lists`.
  function traceOf(page) {
    if (!traces.has(page)) traces.set(page, {lists: new Map()});
    return traces.get(page);
  }

  function rangeOf(node) {
    const range = node.ownerDocument.createRange();
    range.selectNodeContents(node);
    return range;
  }

  function point(event) {
    desktop.pointer = {x: event.clientX, y: event.clientY + (event.view.frameElement?.offsetTop ?? 0), buttons: event.buttons};
  }

  // Notes how far the open list is scrolled, before an event closes it. It opens at that place again.
  function noteList(page, trace) {
    const list = page.querySelector("select:open"), box = list?.options[0]?.getBoundingClientRect();
    if (!box) return;
    if (page.elementFromPoint(box.left + box.width / 2, box.top + 1) === list.options[0]) trace.lists.delete(list);
    else trace.lists.set(list, {top: box.top, scroll: [page.defaultView.scrollX, page.defaultView.scrollY]});
  }

  const handlers = {
    pointermove: point,
    pointerup(event) {
      point(event);
      pressing = pressing?.closest("label")?.control;  // A label passes the focus on once it is released.
    },
    pointerdown(event, page, trace) {
      const {target, clientX: x, clientY: y} = event;
      const covers = box => box.left <= x && x < box.right && box.top <= y && y < box.bottom;
      const text = [...target.childNodes].find(node => node.nodeType === Node.TEXT_NODE && [...rangeOf(node).getClientRects()].some(covers));
      point(event);
      noteList(page, trace);
      [pressing, tabbing] = [target.matches("select") ? null : target, false];  // A list moves the focus by itself.
      Object.assign(trace, {key: null, pressed: target}, page !== document && {start: rangeOf(text ?? target)});
    },
    keydown(event, page, trace) {
      noteList(page, trace);
      [pressing, tabbing] = [null, event.key === "Tab"];
      if (event.key !== "Shift") trace.key = event.key;
      trace.keyed ||= !event.ctrlKey && !event.altKey && !event.metaKey;
    },
    keyup: () => tabbing = false,
    focusin(event, page, trace) {
      trace.start = rangeOf(event.target);
      if (tabbing) trace.byMouse = false;
      else if (event.target.contains(pressing ?? null)) Object.assign(trace, {byMouse: true, keyed: false});
    },
    focusout(event, page, trace) {
      if (pressing?.ownerDocument === page) trace.keyed = false;
    },
    input(event, page, trace) {
      if (event.inputType) trace.edited = event.target;
    },
    submit: (event, page, trace) => trace.submitted = {button: event.submitter, focus: page.activeElement},
  };

  function record(event) {
    const page = event.currentTarget.document;
    handlers[event.type](event, page, traceOf(page));
  }

  function follow(view) {
    for (const type in handlers) view.addEventListener(type, record, {capture: true, passive: true});
  }

  desktop.traceOf = traceOf;
  follow(window);
  addEventListener("tabpage", () => {
    pressing = null;
    follow(desktop.front().contentWindow);
  });
})();
