// Keyboard shortcuts, and the help that lists them.

/** @type {Record<string, [string, () => void]>} */
const SHORTCUTS = {
  "/": ["Search", () => openSearch()],
  f: ["Filter the table", () => focusFilter()],
  n: ["Next gap in the source", () => goToGap(1)],
  p: ["Previous gap in the source", () => goToGap(-1)],
  t: ["Switch between light and dark", () => switchTheme()],
  "?": ["This help", () => openHelp()],
};

function focusFilter() {
  /** @type {HTMLElement | null} */ (document.querySelector('.is-file .tabs [href="#functions"]'))?.click();
  /** @type {HTMLElement | null} */ (document.querySelector('.toolbar [type="search"]'))?.focus();
}

function openHelp() {
  const entries = [...Object.entries(SHORTCUTS).map(([key, [meaning]]) => [key, meaning]), ["Esc", "Close a dialog"]];
  const list = element("dl", {}, ...entries.flatMap(([key, meaning]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, meaning)]));
  const help = dialog("keys", "Keyboard shortcuts", element("div", {}, element("h2", {}, "Keyboard shortcuts"), list, button({}, () => help.close(), "Close")));
  help.addEventListener("close", () => help.remove());
  help.showModal();
}

function startKeys() {
  document.addEventListener("keydown", (event) => {
    const isTyping = eventElement(event, 'input:not([type="checkbox"])') || document.querySelector("dialog[open]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(SHORTCUTS, event.key)) return;
    event.preventDefault();
    // A long source can be read before all of it is there.
    whenLoaded(SHORTCUTS[event.key][1]);
  });
}
