// Keeps what is typed into the page's posting form in the browser's storage, until it is saved, cancelled or discarded.
// The server names the attempt, and the form with its subject. It also draws a restored form, from the posted draft.
const drafts = (() => {
  const unstored = new Map();  // Drafts that the browser's storage refused. They last as long as this frame.
  let open = null;  // The form on the page: its key, its fields before anything was typed, and their last kept state.

  const prefix = (page = document) => `portalsim-draft ${page.body.dataset.attempt} `;
  const formIn = page => page.querySelector("form[data-draft]:not(:has([type=password]))");
  const keyIn = page => formIn(page) && prefix(page) + formIn(page).dataset.draft;
  const fieldsOf = form => [...new FormData(form)].filter(([name]) => name[0] !== "_" || name === "_about");
  const valuesOf = (fields, name) => JSON.stringify(fields.filter(each => each[0] === name && each[1]));
  const differing = (one, other) => [...new Set([...one, ...other].map(([name]) => name))]
    .filter(name => name[0] !== "_" && valuesOf(one, name) !== valuesOf(other, name));

  // Calls `use` with the storage, or returns null: a browser may deny a page its storage, and storage may be full.
  function stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }
  const read = key => JSON.parse(unstored.get(key) ?? stored(storage => storage.getItem(key)));
  const keys = start => [...new Set([...unstored.keys(), ...stored(Object.keys) ?? []])].filter(key => key.startsWith(start)).sort();

  // Sends the drafts' titles to any page that frames the desktop, which is on another port.
  function announce() {
    top.postMessage({portalsim: "drafts", titles: keys(prefix()).map(key => read(key).title)}, "*");
  }

  function drop(...dropped) {
    const present = dropped.filter(read);
    for (const key of present) {
      unstored.delete(key);
      stored(storage => storage.removeItem(key));
    }
    if (present.length) announce();
  }

  // Stores what is typed in the open form, or drops its draft if nothing differs from the saved values.
  function keep() {
    const form = open && formIn(document);
    if (!form) return;
    const fields = fieldsOf(form), state = JSON.stringify(fields);
    if (state === open.state) return;  // Another window may have typed into the same form since.
    open.state = state;
    if (!differing(fields, open.saved).length) return drop(open.key);
    const heading = [...document.querySelectorAll("h1, h2")]
      .findLast(each => form.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_PRECEDING);
    const isNew = !read(open.key);
    const text = JSON.stringify({title: heading?.textContent.trim() ?? document.title, fields, saved: open.saved, outdated: open.outdated});
    if (stored(storage => (storage.setItem(open.key, text), true))) unstored.delete(open.key);
    else unstored.set(open.key, text);
    if (isNew) announce();
  }

  return {
    announce,
    keep,
    // These two give and take what is not in the browser's storage, for a snapshot of the screen.
    read: () => ({open, unstored: [...unstored]}),
    write(state) {
      open = state.open;
      for (const [key, text] of state.unstored) unstored.set(key, text);
    },
    existsFor: page => Boolean(formIn(page) && read(keyIn(page))),

    // Returns what to post to have a freshly fetched page drawn with its draft, or null if it has none.
    // A field that was never touched takes its saved value, which may be newer than the draft.
    restoring(page) {
      if (!this.existsFor(page)) return null;
      const form = formIn(page), saved = fieldsOf(form), draft = read(keyIn(page));
      const typed = differing(draft.fields, draft.saved), newer = differing(saved, draft.saved);
      const refreshed = ([name]) => newer.includes(name) && !typed.includes(name);
      const fields = [...draft.fields.filter(each => !refreshed(each)), ...saved.filter(refreshed)];
      if (!differing(fields, saved).length) return drop(keyIn(page)) ?? null;
      const outdated = draft.outdated || newer.length > 0, body = new FormData();
      const marks = {_csrf: form.elements._csrf.value, _do: "restore", _draft: outdated ? "outdated" : "restored"};
      for (const [name, value] of [...fields, ...Object.entries(marks)]) body.append(name, value);
      return {body, form: {key: keyIn(page), saved, outdated}};
    },

    // Starts following the form of a page that is now shown. `form` is given for a restored draft, or the same form again after a post.
    shown(form) {
      const saved = formIn(document) && fieldsOf(formIn(document));
      open = saved && (form ?? {key: keyIn(document), saved, state: JSON.stringify(saved)});
      if (form) keep();
    },

    // Drops the drafts that posting `form` has finished. Returns the open form if `page`, the answer, still shows it.
    posted(form, response, page) {
      const own = open && form.matches("[data-draft]");
      if (own && !response.redirected && keyIn(page) === open.key) return open;
      // A page that asks for a password says that the sign-in had lapsed, and nothing was saved.
      if (!response.ok || page.querySelector("[type=password]")) return null;
      if (own) this.discard();
      if (form.dataset.ends) drop(...keys(prefix() + form.dataset.ends));
      return null;
    },

    discard() {
      if (open) drop(open.key);
      open = null;
    },
  };
})();
