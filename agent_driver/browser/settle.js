// Waiting for the desktop after input, and saying what the input could not do.
// An episode's computer has no disk. A click that needs one does nothing, and is noted for the driver to refuse.
// The browser's own events for a file chooser or a download can arrive after the step has ended.
(() => {
  let lacking = null, hasNewPage = false, hadPopUp = false;

  function onClick(event) {
    const wanted = event.target.matches?.("input[type=file]") ? "files" : event.target.closest?.("a[download]") && "disk";
    if (!wanted || event.defaultPrevented) return;
    event.preventDefault();
    lacking = wanted;
  }

  // Resolves when nothing is still loading. It says what any click since the last call has lacked, and whether there
  // is a new page, or an open or just closed pop-up.
  // The timer lets queued work, such as a form's submission, announce itself first.
  window.settle = async () => {
    await new Promise(resolve => setTimeout(resolve));
    await desktop.settled();
    const hasPopUp = [document, desktop.front().contentDocument].some(page => page.querySelector("select:open, dialog[open]"));
    const found = {lacking, needsFrame: hasNewPage || hasPopUp || hadPopUp};
    [lacking, hasNewPage, hadPopUp] = [null, false, hasPopUp];
    return found;
  };

  const follow = () => desktop.front().contentWindow.addEventListener("click", onClick);
  addEventListener("tabpage", () => {
    hasNewPage = true;
    follow();
  });
  follow();
  addEventListener("dragstart", event => event.preventDefault());  // A native drag would take the mouse's events.
})();
