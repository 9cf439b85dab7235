// Starts the others. Every page is complete without them.

function addTools() {
  const header = document.querySelector("body > header");
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  header?.prepend(button({ class: "button skip" }, () => main?.focus(), "Skip to the content"));
  header?.append(element(
    "div",
    { class: "tools" },
    button({ class: "button find" }, openSearch, "Search", element("kbd", { "aria-hidden": "true" }, "/")),
    button({ "aria-label": "Switch between light and dark", title: "Light or dark" }, switchTheme, "◐"),
    button({ class: "button help", "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts" }, openHelp, "?"),
  ));
}

function startLists() {
  // The outline is made from the table, before paging takes rows out of it.
  startSidebar();
  const refreshTables = startTables();
  startSymbols();
  const followHash = () => {
    refreshTables();
    if (document.body.matches(".is-file")) followFileHash();
  };
  addEventListener("hashchange", followHash);
  followHash();
}

function start() {
  addTools();
  startSource();
  startTests();
  startKeys();
  if (!document.querySelector(".lines.long") || !/^(#L\d+)?$/.test(location.hash)) return startLists();
  // A long source is drawn first.
  followFileHash();
  requestAnimationFrame(() => setTimeout(startLists));
}

document.documentElement.classList.add("js");
document.head.append(element("link", { rel: "icon", href: `${siteRoot}icon.svg` }));
restoreTheme();
document.addEventListener("DOMContentLoaded", start);
