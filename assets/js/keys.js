// Keyboard shortcuts, and the help that lists them.

/** @type {Record<string, [string, () => void]>} */
const SHORTCUTS = {
  "/": ["Search", () => openSearch()],
  f: ["Filter the table", () => askForFilter()],
  n: ["Next gap in the source", () => whenLoaded(() => goToGap(1))],
  p: ["Previous gap in the source", () => whenLoaded(() => goToGap(-1))],
  t: ["Switch between light and dark", () => switchTheme()],
  "?": ["This help", () => openHelp()],
};

/** While the filter is awaited, what the reader types is meant for it, and is no shortcut. */
let awaitsFilter = false;

function askForFilter() {
  if (!waitingActions) return focusFilter();
  awaitsFilter = true;
  // As it ends the parsing, the browser moves the focus to the hash's target.
  whenLoaded(() => setTimeout(focusFilter));
}

function focusFilter() {
  awaitsFilter = false;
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

/** Keys work before the page is complete, since a long source can be read before all of it is there. */
function startKeys() {
  document.addEventListener("keydown", (event) => {
    if (!document.body) return;
    const isTyping = awaitsFilter || eventElement(event, 'input:not([type="checkbox"])') || document.querySelector("dialog[open]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(SHORTCUTS, event.key)) return;
    event.preventDefault();
    SHORTCUTS[event.key][1]();
  });
}
