// A file's page: its two tabs, and links to lines.

/** The hash and the scroll position that each tab had when the reader left it. */
const tabStates = { source: { hash: "#source", top: 0 }, functions: { hash: "#functions", top: 0 } };

/** @returns {boolean} Whether the page has a source, and `hash` names no row or view of its functions. */
function pointsIntoSource(hash = location.hash) {
  return document.getElementById("source") !== null && !/^#f(unctions|\d+)$|=/.test(hash);
}

/** @returns {number[]} The first and the last line that the hash names, if it names any. */
function chosenLines() {
  const [, first, last = first] = /^#L([1-9]\d*)(?:-L?([1-9]\d*))?$/.exec(location.hash) ?? [];
  return first ? [Number(first), Number(last)].sort((a, b) => a - b) : [];
}

/** Shows the tab that the hash points into, and whatever it points at. */
function followFileHash() {
  const [source, functions] = [document.getElementById("source"), document.getElementById("functions")];
  if (source && functions) {
    const showsFunctions = !pointsIntoSource();
    [source.hidden, functions.hidden] = [showsFunctions, !showsFunctions];
    for (const tab of document.querySelectorAll(".tabs a")) {
      if ((tab.getAttribute("href") === "#functions") === showsFunctions) tab.setAttribute("aria-current", "page");
      else tab.removeAttribute("aria-current");
    }
  }
  document.body.classList.add("ready");
  /** @type {HTMLElement | null} */ (document.querySelector("#source [popover]:popover-open"))?.hidePopover();
  const target = markChosenLines() ?? document.getElementById(location.hash.slice(1));
  if (!target?.matches("li, tr")) return;
  target.querySelector("td details")?.setAttribute("open", "");
  // The browser tried to scroll while the tab was hidden. A line that is in view stays where it is.
  if (!isInView(target)) target.scrollIntoView();
  linkToRepository(target);
}

/** @returns {HTMLElement | undefined} The first of them. */
function markChosenLines() {
  document.querySelectorAll("[data-chosen]").forEach((line) => line.removeAttribute("data-chosen"));
  const [first, last] = chosenLines();
  const blocks = Array.from(/** @type {NodeListOf<HTMLOListElement>} */ (document.querySelectorAll("#source ol")));
  const touched = blocks.filter((block, at) => block.start <= last && !(blocks[at + 1]?.start <= first));
  const lines = touched.flatMap((block) => /** @type {HTMLElement[]} */ ([...block.children]));
  const chosen = lines.filter((line) => first <= lineNumber(line) && lineNumber(line) <= last);
  chosen.forEach((line) => line.setAttribute("data-chosen", ""));
  return chosen[0];
}

/** @param {Element} line */
function goToLine(line) {
  location.replace(`#L${lineNumber(line)}`);
}

/**
 * @param {Element} line
 * @returns {boolean}
 */
function isInView(line) {
  const { top, height } = line.getBoundingClientRect();
  return height > 0 && top >= listingTop() && top < innerHeight - 20;
}

/** @returns {number} Where the bars that stay in view end. */
function listingTop() {
  const bar = document.querySelector(".gaps")?.getBoundingClientRect();
  return bar?.height ? bar.bottom : 48;
}

/** @param {HTMLElement} line */
function linkToRepository(line) {
  const template = /** @type {HTMLElement | null} */ (line.closest(".lines"))?.dataset.url;
  document.querySelector(".repository")?.remove();
  if (template) line.append(element("a", { class: "repository", href: template.replaceAll("{line}", String(lineNumber(line))) }, "Open in the repository"));
}

/**
 * Blank lines and comments come without anchors, to keep pages small.
 * @param {Element} line
 * @returns {number}
 */
function lineNumber(line) {
  const block = /** @type {HTMLOListElement} */ (line.parentElement);
  return line.id ? Number(line.id.slice(1)) : block.start + Array.prototype.indexOf.call(block.children, line);
}

/** @param {string} hash */
function rememberTab(hash) {
  const state = tabStates[pointsIntoSource(hash) ? "source" : "functions"];
  state.hash = hash || state.hash;
  return state;
}

/** A link such as "37–41" names only its first line, so that it also works without scripts. This gives it the rest. */
function startRangeLinks() {
  const widen = (/** @type {Event} */ event) => {
    const link = eventElement(event, "a");
    const [href, [, first, last]] = [link?.getAttribute("href"), /(\d+)–(\d+)$/.exec(link?.textContent ?? "") ?? []];
    if (first && href?.endsWith(`#L${first}`)) link?.setAttribute("href", `${href}-L${last}`);
  };
  for (const type of ["pointerover", "focusin", "click"]) addEventListener(type, widen, { capture: true });
}

function startSource() {
  const lines = document.querySelector("#source .lines");
  if (!lines) return;
  const isOnNumber = (/** @type {Event} */ event) => (
    event instanceof MouseEvent && event.target instanceof HTMLLIElement && event.offsetX <= parseFloat(getComputedStyle(lines).getPropertyValue("--number"))
  );
  /** The line that a range grows from: the last one that was clicked without Shift. */
  let anchor = 0;
  // Shift would also select the text in between.
  lines.addEventListener("mousedown", (event) => isOnNumber(event) && event.preventDefault());
  lines.addEventListener("click", (event) => {
    if (!isOnNumber(event)) return;
    const { scrollX, scrollY } = window;
    const number = lineNumber(/** @type {Element} */ (event.target));
    const chosen = /** @type {MouseEvent} */ (event).shiftKey ? chosenLines() : [];
    if (!chosen.includes(anchor)) anchor = chosen[0] ?? number;
    location.replace(anchor === number ? `#L${number}` : `#L${Math.min(anchor, number)}-L${Math.max(anchor, number)}`);
    // What the reader clicked on stays where it is.
    const stay = () => scrollTo(scrollX, scrollY);
    stay();
    addEventListener("hashchange", stay, { once: true });
    setTimeout(() => removeEventListener("hashchange", stay), 200);
  });
  addEventListener("hashchange", (event) => event.oldURL && rememberTab(new URL(event.oldURL).hash));
  // Changing tabs should not scroll the tabs out of view.
  document.querySelector(".tabs")?.addEventListener("click", (event) => {
    const href = eventElement(event, "a")?.getAttribute("href");
    if (!href) return;
    event.preventDefault();
    rememberTab(location.hash).top = scrollY;
    const { hash, top } = tabStates[href === "#source" ? "source" : "functions"];
    history.replaceState(history.state, "", hash);
    dispatchEvent(new Event("hashchange"));
    if (top) scrollTo(0, top);
  });
}
