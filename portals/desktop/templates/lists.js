// Chooses an option of a drop-down list as its text is typed. A browser's own search takes "11" for "1" twice, and so passes over "11 Office".
(() => {
  const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trimStart();
  let last = {};  // The list that was last typed in, the text so far, and when.

  // Returns the option that `text` means. A `whole` text was given at once, and not key by key.
  function optionFor(list, text, whole) {
    const options = [...list.options].filter(option => !option.disabled), wanted = plain(whole ? text.trim() : text);
    const after = options.indexOf(list.selectedOptions[0]) + 1;
    const onward = [...options.slice(after), ...options.slice(0, after)];
    const first = (among, fits) => among.find(option => fits(plain(option.text).trimEnd() + " "));
    const literal = options.find(option => option.text.toLowerCase() === text.trim().toLowerCase());
    if (!wanted || (whole && literal)) return literal ?? options.find(option => option.text.startsWith(text));
    const among = wanted.length > 1 ? options : onward;  // A letter alone goes on to the next option that it begins.
    return (wanted.length > 1 && first(options, words => words === wanted.trimEnd() + " "))
      || first(among, words => words.startsWith(wanted))
      || (/^(.)\1+$/u.test(wanted) && !(whole && /\d/.test(wanted)) && first(onward, words => words.startsWith(wanted[0])))
      || first(among, words => words.includes(" " + wanted));
  }

  // Chooses an option by `text`, which with `joins` continues what was typed just before.
  // If no option fits, returns the text and the options.
  desktop.choose = (field, text, joins, whole) => {
    const list = field.closest("select"), before = joins && last.list === list ? last.text : "";
    const joined = optionFor(list, before + text, whole), option = joined ?? (whole && optionFor(list, text, whole));
    last = {list, text: option && !joined ? text : before + text};
    if (!option) return {text: whole ? text : last.text, options: [...list.options].map(each => each.text).filter(Boolean)};
    if (field !== list) option.focus();  // The list is open.
    if (option.selected) return;
    option.selected = true;
    for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, {bubbles: true}));
  };

  function onKey(event) {
    const list = event.target.closest?.("select"), joins = last.list === list && event.timeStamp - last.at < 1000;
    if (!list || event.key === "Shift") return;
    if (event.key.length > 1 || event.ctrlKey || event.metaKey || event.altKey || (event.key === " " && !joins)) return void (last = {});
    event.preventDefault();
    desktop.choose(event.target, event.key, joins, false);
    last.at = event.timeStamp;
  }

  addEventListener("tabpage", () => desktop.front().contentWindow.addEventListener("keydown", onKey, true));
})();
