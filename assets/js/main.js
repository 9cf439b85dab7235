// Starts the others. Every page is complete without them.

function addTools() {
  const header = document.querySelector("body > header");
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  const sidebar = document.querySelector(".sidebar");
  const toSidebar = () => /** @type {HTMLElement | null | undefined} */ (sidebar?.querySelector("a"))?.focus();
  header?.prepend(
    button({ class: "button skip" }, () => main?.focus(), "Skip to the content"),
    sidebar ? button({ class: "button skip to-sidebar" }, toSidebar, "Skip to the sidebar") : "",
  );
  header?.append(element(
    "div",
    { class: "tools" },
    button({ class: "button find" }, openSearch, "Search", element("kbd", { "aria-hidden": "true" }, "/")),
    button({ "aria-label": "Switch between light and dark", title: "Light or dark" }, switchTheme, "◐"),
    button({ class: "button help", "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts" }, openHelp, "?"),
  ));
}

/** @type {(() => void) | undefined} */
let refreshTables;

function followHash() {
  // A table behind a source waits until it is asked for, since a long one would hold up the source.
  if (!pointsIntoSource()) (refreshTables ??= startTables())();
  if (document.body.matches(".is-file")) followFileHash();
}

function start() {
  startSource();
  startGaps();
  startRangeLinks();
  // The outline is made from the table, before paging takes rows out of it.
  startSidebar();
  addTools();
  startSymbols();
  startTree();
  startCompare();
  startMap();
  addEventListener("hashchange", followHash);
  followHash();
  if (isPacked) keepScrollPosition();
  runWaitingActions();
}

document.documentElement.classList.add("js");
// A single file has no icon, and must keep the browser from asking its server for one.
document.head.append(element("link", { rel: "icon", href: siteRoot ? `${siteRoot}icon.svg` : "data:," }));
restoreTheme();
document.addEventListener("DOMContentLoaded", () => (isPacked ? showPackedPage().then((isShown) => isShown && start()) : start()));
startTests();
startKeys();
