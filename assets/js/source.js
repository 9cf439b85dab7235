// A file's page: its two tabs, links to lines, and the way from gap to gap.

/** @returns {boolean} Whether the page has a source, and the hash names no row or view of its functions. */
function pointsIntoSource() {
  return document.getElementById("source") !== null && !/^#f(unctions|\d+)$|=/.test(location.hash);
}

/** Shows the tab that the hash points into, and whatever it points at. */
function followFileHash() {
  anchorLineOfHash();
  const [source, functions] = [document.getElementById("source"), document.getElementById("functions")];
  const target = document.getElementById(location.hash.slice(1));
  if (source && functions) {
    const showsFunctions = !pointsIntoSource();
    [source.hidden, functions.hidden] = [showsFunctions, !showsFunctions];
    for (const tab of document.querySelectorAll(".tabs a")) {
      if ((tab.getAttribute("href") === "#functions") === showsFunctions) tab.setAttribute("aria-current", "page");
      else tab.removeAttribute("aria-current");
    }
  }
  document.body.classList.add("ready");
  if (!target?.matches("li, tr")) return;
  target.querySelector("td details")?.setAttribute("open", "");
  // The browser tried to scroll while the tab was hidden. A line that is in view stays where it is.
  if (!isInView(target)) target.scrollIntoView();
  linkToRepository(target);
}

function anchorLineOfHash() {
  const number = Number(/^#L([1-9]\d*)$/.exec(location.hash)?.[1]);
  if (!number || document.getElementById(`L${number}`)) return;
  const block = Array.from(/** @type {NodeListOf<HTMLOListElement>} */ (document.querySelectorAll(".lines ol"))).findLast(({ start }) => start <= number);
  const line = block?.children[number - block.start];
  // The browser looked for the anchor before it was there.
  if (line && !line.id) goToLine(line);
}

/**
 * Blank lines and comments come without anchors, to keep pages small, and take their colour from that.
 * @param {Element} line
 */
function goToLine(line) {
  if (!line.id) {
    line.id = `L${lineNumber(line)}`;
    line.setAttribute("data-comment", "");
  }
  location.replace(`#${line.id}`);
}

/**
 * @param {Element} line
 * @returns {boolean}
 */
function isInView(line) {
  const { top, height } = line.getBoundingClientRect();
  return height > 0 && top >= 48 && top < innerHeight - 20;
}

/** @param {HTMLElement} line */
function linkToRepository(line) {
  const template = /** @type {HTMLElement | null} */ (line.closest(".lines"))?.dataset.url;
  document.querySelector(".repository")?.remove();
  if (template) line.append(element("a", { class: "repository", href: template.replaceAll("{line}", line.id.slice(1)) }, "Open in the repository"));
}

/** @returns {HTMLElement[]} The first line of each run of missed, or of partly covered, lines. */
function gapStarts() {
  const measured = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".lines li[class]")));
  return measured.filter((line, at) => line.className !== "h" && line.className !== measured[at - 1]?.className);
}

/**
 * @param {Element} line
 * @returns {number}
 */
function lineNumber(line) {
  const block = /** @type {HTMLOListElement} */ (line.parentElement);
  return line.id ? Number(line.id.slice(1)) : block.start + Array.from(block.children).indexOf(line);
}

/** @param {1 | -1} direction */
function goToGap(direction) {
  const lines = document.querySelector(".lines")?.getBoundingClientRect();
  const target = document.querySelector(".lines li:target");
  if (!lines) return;
  // From the marked line if the reader still sees it, and otherwise from where they have scrolled to.
  const scrolledTo = lines.top < 0 ? document.elementFromPoint(lines.left + lines.width / 2, 80)?.closest("li") : null;
  const from = target && isInView(target) ? target : scrolledTo;
  const gaps = direction > 0 ? gapStarts() : gapStarts().reverse();
  const gap = gaps.find((line) => from && (lineNumber(line) - lineNumber(from)) * direction > 0) ?? gaps[0];
  if (gap) goToLine(gap);
}

function startSource() {
  const lines = document.querySelector(".lines");
  const strip = document.querySelector(".strip");
  if (!lines || !strip) return;
  if (lines.querySelector(".m, .p")) {
    const step = (/** @type {string} */ text, /** @type {string} */ key, /** @type {1 | -1} */ direction) => (
      button({}, () => goToGap(direction), `${text} `, element("kbd", {}, key))
    );
    document.querySelector("#source .legend")?.after(element("p", { class: "gaps" }, step("Previous gap", "p", -1), step("Next gap", "n", 1)));
  }
  lines.addEventListener("click", (event) => {
    const line = event.target;
    if (!(event instanceof MouseEvent) || !(line instanceof HTMLLIElement)) return;
    if (event.offsetX > parseFloat(getComputedStyle(line).getPropertyValue("--number"))) return;
    const { scrollX, scrollY } = window;
    goToLine(line);
    scrollTo(scrollX, scrollY);
  });
  strip.addEventListener("click", (event) => {
    const { top, height } = strip.getBoundingClientRect();
    const all = lines.querySelectorAll("li");
    const line = all[Math.min(all.length - 1, Math.floor((/** @type {MouseEvent} */ (event).clientY - top) / height * all.length))];
    const number = lineNumber(line);
    const distance = (/** @type {Element} */ gap) => Math.abs(lineNumber(gap) - number);
    const nearest = gapStarts().sort((a, b) => distance(a) - distance(b))[0];
    // A pixel of the strip can be many lines, so a click near a gap means that gap.
    goToLine(nearest && distance(nearest) < 4 * all.length / height ? nearest : line);
  });
  // Changing tabs should not scroll the tabs out of view.
  document.querySelector(".tabs")?.addEventListener("click", (event) => {
    const href = eventElement(event, "a")?.getAttribute("href");
    if (!href) return;
    event.preventDefault();
    history.replaceState(null, "", href);
    dispatchEvent(new Event("hashchange"));
  });
}
