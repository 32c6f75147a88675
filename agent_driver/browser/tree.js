// Writes the accessibility tree from the DOM, and finds its numbered elements again. It is run once in the desktop.
// Every piece of page text is written as a JSON string, so none can pose as a line, a cell or an element.
window.accessibility = (() => {
  const tidy = text => (text ?? "").replace(/\s+/g, " ").trim();
  const quote = text => JSON.stringify(text).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
    each => "\\u" + each.charCodeAt(0).toString(16).padStart(4, "0"));
  const CONTROLS = {A: "link", BUTTON: "button", SELECT: "combobox", TEXTAREA: "textbox", OPTION: "option"};
  const INPUTS = {checkbox: "checkbox", radio: "radio", file: "button", submit: "button", button: "button"};
  const GROUPS = {
    MAIN: "main", NAV: "navigation", DIALOG: "dialog", FIELDSET: "group", TABLE: "table", UL: "list", OL: "list", ARTICLE: "article",
  };
  const trees = new Map();  // The numbered elements by version: of the agent's tree, and of the latest.
  let numbered, sheet;  // While a tree is read: its elements so far, and the image of a document's page if one is shown.

  const roleOf = element => element.getAttribute("role")
    ?? (element.tagName === "INPUT" ? INPUTS[element.type] ?? "textbox" : CONTROLS[element.tagName]);
  const isControl = element => element.matches("a[href], button, input, select, textarea, [role=link]");
  const isDisabled = element => element.disabled || element.ariaDisabled === "true";
  const styleOf = element => element.ownerDocument.defaultView.getComputedStyle(element);
  const isHidden = (element, style) => style.display === "none" || style.visibility === "hidden" || element.ariaHidden === "true";

  // Return an element's visible text, leaving out what its lists and text areas hold.
  function visibleText(element) {
    let text = "";
    for (const node of element.childNodes) {
      if (node.nodeType === Node.TEXT_NODE) text += node.data;
      if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select, textarea")) continue;
      const style = styleOf(node);
      if (!isHidden(node, style)) text += style.display === "inline" && node.tagName !== "BR" ? visibleText(node) : ` ${visibleText(node)} `;
    }
    return text;
  }

  const nameOf = element => tidy(element.ariaLabel
    ?? (element.labels?.length ? visibleText(element.labels[0]) : element.matches("input, select, textarea") ? element.placeholder : visibleText(element)));

  function control(element) {
    const role = roleOf(element), parts = [`[${numbered.push(element)}]`, role, quote(nameOf(element))];
    const open = role === "combobox" && element.matches(":open");
    if (element.type === "password") parts.push(element.value ? "password filled" : "password empty");
    else if (role === "textbox" && (element.value || !element.placeholder)) parts.push(`value=${quote(element.value)}`);
    else if (role === "textbox") parts.push(`value="" placeholder=${quote(element.placeholder)}`);
    else if (role === "combobox") parts.push(`value=${quote(element.selectedOptions[0]?.text ?? "")}`);
    else if (role === "checkbox" || role === "radio") parts.push(element.checked ? "checked" : "unchecked");
    const states = {
      selected: element.ariaSelected === "true" || element.selected, current: element.ariaCurrent, expanded: open,
      multiline: element.tagName === "TEXTAREA", invalid: element.ariaInvalid === "true", disabled: isDisabled(element),
      focused: element.ownerDocument.activeElement === element,
    };
    parts.push(...Object.keys(states).filter(state => states[state]));
    if (role === "combobox" && !open) parts.push(`options=(${[...element.options].map(each => quote(each.text)).join(", ")})`);
    return {line: parts.join(" "), under: open ? [...element.options].map(control) : []};
  }

  // A node is {line, under}. These two put several nodes on one line, and their children under that line.
  const joined = nodes => nodes.map(node => node.line).join(" ") || '""';
  const beneath = nodes => nodes.flatMap(node => node.under ?? []);

  function row(element) {
    const cells = [...element.cells].map(cell => [...inside(cell), ...cell.ariaSort ? [{line: `sorted ${cell.ariaSort}`}] : []]);
    return {line: `${element.querySelector(":scope > td") ? "row" : "header"} ${cells.map(joined).join(" | ")}`, under: beneath(cells.flat())};
  }

  // Return the nodes for an element that has a role, or undefined for one that only holds others.
  function describe(element, style) {
    const tag = element.tagName;
    if (isControl(element)) return [control(element)];
    if (tag === "TR") return [row(element)];
    if (tag === "LEGEND" || tag === "DT") return [];
    if (tag === "LABEL" && element.control) return element.contains(element.control) ? [control(element.control)] : [];
    if (tag === "IMG") {
      const node = {line: `image ${quote(element.alt)}`};
      if (element.dataset.page) sheet = {node, page: element.dataset.page};
      return [node];
    }
    if (tag === "DD") {
      let term = element;
      while (term && term.tagName !== "DT") term = term.previousElementSibling;
      const nodes = inside(element);
      return [{line: `term ${quote(term ? tidy(visibleText(term)) : "")}: ${joined(nodes)}`, under: beneath(nodes)}];
    }
    const lead = /^H\d$/.test(tag) ? "heading" : tag === "LI" ? "item" : element.matches("[role=alert], [role=status]") ? element.role
      : style.textDecorationLine === "line-through" ? "struck" : null;
    if (lead) {
      const nodes = inside(element), at = [...element.parentElement.children].indexOf(element);
      const place = style.display === "list-item" && {decimal: ` ${at + 1}.`, "upper-alpha": ` ${String.fromCharCode(65 + at)}.`}[style.listStyleType] || "";
      return [{line: `${lead}${place} ${joined(nodes)}${element.ariaCurrent ? " current" : ""}`, under: beneath(nodes)}];
    }
    const role = element.getAttribute("role") ?? GROUPS[tag] ?? (tag === "SECTION" && element.ariaLabel ? "region" : null);
    if (!role) return undefined;
    const name = tidy(element.ariaLabel ?? element.querySelector(":scope > legend")?.textContent);
    return [{line: name ? `${role} ${quote(name)}` : role, under: inside(element)}];
  }

  // Return the nodes for all that an element holds.
  function inside(parent) {
    const nodes = [];
    let text = "";
    const flush = () => {
      if (tidy(text)) nodes.push({line: quote(tidy(text))});
      text = "";
    };
    (function walk(from) {
      for (const node of from.childNodes) {
        if (node.nodeType === Node.TEXT_NODE) text += node.data;
        if (node.nodeType !== Node.ELEMENT_NODE || node.tagName === "IFRAME") continue;
        const style = styleOf(node);
        if (isHidden(node, style)) continue;
        const described = describe(node, style), apart = described || style.display !== "inline" || node.tagName === "BR";
        if (apart) flush();
        if (described) nodes.push(...described);
        else walk(node);
        if (apart) flush();
      }
    })(parent);
    flush();
    return nodes;
  }

  // Return a point at which a click would land on the element itself, if there is one.
  function clickablePoint(element) {
    const page = element.ownerDocument, frame = page.defaultView.frameElement?.getBoundingClientRect() ?? {left: 0, top: 0};
    for (const box of element.getClientRects()) {
      for (const [across, down] of [[.5, .5], [.1, .5], [.9, .5], [.5, .15], [.5, .85]]) {
        const x = Math.round(box.left + box.width * across), y = Math.round(box.top + box.height * down);
        const hit = page.elementFromPoint(x, y);
        if (hit === element || (element.contains(hit) && hit.tagName !== "OPTION")) return [x + frame.left, y + frame.top];
      }
    }
  }

  function reach(element) {
    const box = element.getBoundingClientRect();
    const point = box.top >= 0 && box.bottom <= element.ownerDocument.defaultView.innerHeight && clickablePoint(element);
    if (point) return {point};
    element.scrollIntoView({block: element.tagName === "OPTION" ? "nearest" : "center", inline: "nearest"});
    return {point: clickablePoint(element), scrolled: true};
  }

  return {
    // Return the tree's lines, and keep its elements as `version`. Of the older versions, only `held` is kept.
    // `sheet` names the document's page that is shown, if any, and the line that its text should follow.
    read(version, held) {
      for (const old of [...trees.keys()]) if (old !== held) trees.delete(old);
      trees.set(version, numbered = []);
      sheet = null;
      const page = desktop.front().contentDocument, dialog = page.querySelector("dialog[open]"), lines = [];
      const write = (node, indent) => {
        lines.push(indent + node.line);
        if (node === sheet?.node) sheet = {page: sheet.page, after: lines.length, indent: indent + "  "};
        for (const each of node.under ?? []) write(each, indent + "  ");
      };
      write({line: "desktop", under: inside(document.body)}, "");
      write({line: `page ${quote(tidy(page.title))}`, under: dialog ? describe(dialog, styleOf(dialog)) : inside(page.body)}, "");
      return {lines, sheet};
    },
    // Describe an element of a tree as it is now, or say why it cannot be used.
    find(version, number) {
      const all = trees.get(version), element = all[number - 1];
      if (!element) return {problem: `is not in the tree, whose numbers go from 1 to ${all.length}`};
      if (!element.isConnected || !element.checkVisibility()) return {problem: "is stale: the page has changed since the tree was given"};
      if (element.ownerDocument !== document && element.ownerDocument !== desktop.front().contentDocument) {
        return {problem: "is stale: its tab is no longer in front"};
      }
      if (isDisabled(element)) return {problem: "is disabled"};
      const list = element.tagName === "SELECT";
      return {role: roleOf(element), open: list && element.matches(":open"), options: list ? [...element.options].map(each => each.text) : []};
    },
    // Scroll an element, or one of its options, into view if need be. Return no point if it is covered.
    reach(version, number, option) {
      const element = trees.get(version)[number - 1];
      return reach(option === null ? element : element.options[option]);
    },
  };
})();
