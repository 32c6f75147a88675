// Follows links and posts forms by fetching the page and swapping its body, which is faster than navigating.
// On the desktop, the desktop keeps the history. Alone, the browser does.
(() => {
  const desktop = window.frameElement?.dataset.tab ? parent.desktop : null;
  const tab = window.frameElement?.dataset.tab;
  let latest = null;  // The swap under way. A newer one overtakes it.
  let posting = false;

  function arrive() {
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
    wanted?.select?.();
    const box = wanted?.getBoundingClientRect();
    if (box && !dialog && (box.top < 0 || box.bottom + 40 > innerHeight)) wanted.scrollIntoView({block: "center"});
  }

  async function swap(url, options, remember, mine) {
    let response, text;
    try {
      response = await fetch(url, {...options, headers: {"X-Swap": "1"}});
      text = await response.text();
    } catch {
      if (latest === mine) offline();
      return;
    }
    if (latest !== mine) return;
    const page = new DOMParser().parseFromString(text, "text/html");
    const stays = options.method === "POST" && !response.redirected;
    const [x, y] = stays ? [scrollX, scrollY] : [0, 0];
    document.title = page.title;
    document.body.replaceWith(document.adoptNode(page.body));
    scrollTo(x, y);
    history[desktop || stays || !remember ? "replaceState" : "pushState"](null, "", response.url);
    arrive();
    desktop?.arrived(tab, remember && !stays);
  }

  function offline() {
    document.querySelector(".offline")?.remove();
    const bar = Object.assign(document.createElement("p"), {className: "alert bad offline", role: "alert"});
    bar.textContent = "The server did not answer. What you typed is still here; try again.";
    (document.querySelector("dialog") ?? document.body).append(bar);
  }

  function go(url, options = {}, remember = true) {
    if (posting) return;  // A double click sends a form once, and no link cuts in before its answer.
    posting = options.method === "POST";
    const mine = latest = {};
    document.documentElement.ariaBusy = "true";
    mine.done = swap(url, options, remember, mine).finally(() => {
      if (latest !== mine) return;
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
    if (!link || (elsewhere && !desktop) || (link.hasAttribute("download") && !elsewhere)) return;
    event.preventDefault();
    if (!link.hasAttribute("download")) go(link.href);
  });
  addEventListener("submit", event => {
    event.preventDefault();
    const form = event.target, values = new FormData(form, event.submitter);
    const url = new URL(form.getAttribute("action") ?? "", location.href);
    if (form.getAttribute("method") === "post") return go(url, {method: "POST", body: values});
    url.search = new URLSearchParams(values);
    go(url);
  });
  addEventListener("dragstart", event => event.preventDefault());
  addEventListener("popstate", () => go(location.href, {}, false));
  addEventListener("DOMContentLoaded", () => {
    arrive();
    desktop?.arrived(tab, true);
  });

  window.kit = {
    go,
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
