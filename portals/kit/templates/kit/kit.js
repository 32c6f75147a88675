// Follows links and posts forms by fetching the page and swapping its body, which is faster than navigating.
// On the desktop, the desktop keeps the history. Alone, the browser does.
(() => {
  const desktop = window.frameElement?.dataset.tab ? parent.desktop : null;
  const desk = (desktop ? parent : window).desk;  // A backlog's clock, from desk.js.
  const tab = window.frameElement?.dataset.tab;
  const TOO_LARGE = {
    413: {{ TOO_LARGE | tojson }},
    414: "That is too long to search for. Use a few words.",
  };
  TOO_LARGE[431] = TOO_LARGE[414];
  let latest = null;  // The swap under way. A newer one overtakes it.
  let posting = false;
  {% include "kit/drafts.js" %}


  function showDialogOrProblem() {
    const dialog = document.querySelector("dialog");
    if (dialog) {
      dialog.showModal();
      dialog.addEventListener("cancel", event => {
        event.preventDefault();
        dialog.querySelector("[data-cancel]").click();
      });
    }
    const wanted = dialog ? dialog.querySelector("[data-focus]")
      : document.querySelector("[aria-invalid=true]") ?? document.querySelector("[role=alert]");
    wanted?.focus({preventScroll: true});
    if (wanted?.matches("input")) wanted.select();  // One key must not wipe a long text that was refused.
    const box = wanted?.getBoundingClientRect();
    if (box && !dialog && (box.top < 0 || box.bottom + 40 > innerHeight)) wanted.scrollIntoView({block: "center"});
  }

  async function load(url, options) {
    const response = await fetch(url, {...options, headers: {"X-Swap": "1"}});
    return {response, page: new DOMParser().parseFromString(await response.text(), "text/html")};
  }

  // Fetches a page and swaps in its body. `options` are fetch's, with the `form` that a post came from.
  async function swap(url, options, remember, thisSwap) {
    let response, page, form;
    try {
      // A page that the browser has just loaded is not fetched again for its draft, since each costs time in a backlog.
      ({response, page} = options.loaded ? {response: {url}, page: document.cloneNode(true)} : await load(url, options));
      if (latest !== thisSwap) return;
      if (response.status in TOO_LARGE) return showError(TOO_LARGE[response.status]);
      form = options.form && drafts.posted(options.form, response, page);
      const draft = !form && drafts.restoring(page);
      if (draft) {
        const restored = await load(response.url, {method: "POST", body: draft.body});
        if (restored.response.ok && !restored.response.redirected) [page, form] = [restored.page, draft.form];
      }
    } catch {
      if (latest === thisSwap) showError("The server did not answer. What you typed is still here; try again.");
      return;
    }
    if (latest !== thisSwap) return;
    const stays = options.method === "POST" && !response.redirected;
    const [x, y] = stays ? [scrollX, scrollY] : [0, 0];
    document.title = page.title;
    // A screen that was opened ahead, on the bare background, gets its theme with the first page of its own world.
    if (!document.getElementById("theme")) document.head.append(...page.querySelectorAll("#theme"));
    document.body.replaceWith(document.adoptNode(page.body));
    scrollTo(x, y);
    history[desktop || stays || !remember ? "replaceState" : "pushState"](null, "", response.url);
    drafts.shown(form);
    showDialogOrProblem();
    desktop?.arrived(tab, remember && !stays);
    desk?.arrived(document);
  }

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // Says why nothing happened, and leaves the page as it is.
  function showError(text) {
    document.querySelector(".offline")?.remove();
    const bar = element("p", {className: "alert bad offline", role: "alert", textContent: text});
    (document.querySelector("dialog") ?? document.body).append(bar);
  }

  // Asks a button's question, and calls `act` only on a yes. `executors/forms.py` does the same with no browser.
  function confirmThen(button, act) {
    const dialog = element("dialog", {className: "question", ariaLabel: button.textContent});
    const yes = element("button", {className: "primary", textContent: `Yes, ${button.textContent.toLowerCase()}`});
    const no = element("button", {textContent: "No, go back", autofocus: true});
    const actions = element("div", {className: "actions"});
    const close = () => {
      dialog.close();
      dialog.remove();
    };
    actions.append(yes, no);
    dialog.append(element("p", {className: "typed", textContent: button.dataset.ask}), actions);
    dialog.oncancel = dialog.onclose = close;
    actions.onclick = event => {
      if (event.detail > 1 || event.target === actions) return;
      close();
      if (event.target === yes) act();
    };
    document.body.append(dialog);
    dialog.showModal();
  }

  function submit(form, button) {
    const values = new FormData(form, button), url = new URL(form.getAttribute("action") ?? "", location.href);
    if (form.getAttribute("method") !== "post") {
      url.search = new URLSearchParams(values);
      go(url);
    } else if (button?.matches("[data-discard]")) {
      drafts.discard();
      url.searchParams.delete("done");
      go(url, {}, false);
    } else {
      go(url, {method: "POST", body: values, form});
    }
  }

  function go(url, options = {}, remember = true) {
    if (posting) return;  // A double click sends a form once, and no link cuts in before its answer.
    drafts.keep();
    posting = options.method === "POST";
    const thisSwap = latest = {};
    document.documentElement.ariaBusy = "true";
    thisSwap.done = swap(url, options, remember, thisSwap).finally(() => {
      if (latest !== thisSwap) return;
      latest = null;
      posting = false;
      document.documentElement.ariaBusy = null;
    });
  }

  addEventListener("click", event => {
    // The second click of a double click must not press whatever the first one has brought under the pointer.
    if (event.detail > 1 && event.target.closest?.("a[href], button")) return event.preventDefault();
    const link = event.target.closest?.("a[href]");
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!link || link.target || (elsewhere && !desktop) || (link.hasAttribute("download") && !elsewhere)) return;
    event.preventDefault();
    if (!posting && link.closest("form[data-draft]") && link.textContent.trim() === "Cancel") drafts.discard();
    if (!link.hasAttribute("download")) go(link.href);
  });
  addEventListener("submit", event => {
    event.preventDefault();
    const {target: form, submitter: button} = event;
    if (button?.dataset.ask) confirmThen(button, () => submit(form, button));
    else submit(form, button);
  });
  addEventListener("input", event => event.target.form?.dataset.draft && drafts.keep());
  addEventListener("dragstart", event => event.preventDefault());
  addEventListener("popstate", () => go(location.href, {}, false));
  addEventListener("DOMContentLoaded", () => {
    showDialogOrProblem();
    desktop?.arrived(tab, true);
    desk?.arrived(document);
    drafts.announce();
    if (drafts.existsFor(document)) go(location.href, {loaded: true}, false);
    else drafts.shown();
  });

  window.kit = {
    go,
    drafts, showDialogOrProblem,  // For a snapshot of the screen.
    // Resolves when nothing that this page has started is still to be drawn.
    async settled() {
      while (latest) await latest.done;
      document.body.offsetHeight;  // Layout is what starts a font loading.
      // `fonts.ready` and `decode()` would wait for a frame, which the driver draws only afterwards.
      const fonts = [...document.fonts].filter(font => font.status === "loading").map(font => font.loaded);
      const images = [...document.images].filter(image => !image.complete)
        .map(image => new Promise(resolve => image.onload = image.onerror = resolve));
      await Promise.allSettled([...fonts, ...images]);
      if (latest || fonts.length || images.length) await this.settled();
    },
  };
})();
