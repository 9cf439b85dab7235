// The way from gap to gap in a source: a bar that stays in view, and the strip beside the lines.

/** The gap that the last step came to by wrapping around, with the words that say so. */
let wrapped = { line: 0, words: "" };

/** @returns {HTMLElement[]} The first line of each run of missed, or of partly covered, lines, and each new gap within one. */
function gapStarts() {
  const measured = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#source li[class]")));
  return measured.filter((line, at) => line.className !== "h" && (line.className !== measured[at - 1]?.className || "gap" in line.dataset));
}

/** Says which gap the chosen line is, or else how many there are. */
function countGaps() {
  const [gaps, [chosen], status] = [gapStarts(), chosenLines(), document.querySelector(".gaps output")];
  const at = gaps.findIndex((line) => lineNumber(line) === chosen);
  if (wrapped.line !== chosen) wrapped = { line: 0, words: "" };
  const total = grouped(gaps.length);
  if (status) status.textContent = at < 0 ? `${total} ${gaps.length === 1 ? "gap" : "gaps"}` : `${wrapped.words}${grouped(at + 1)} of ${total}`;
}

/** @returns {number | undefined} The marked line, unless the reader has scrolled to others since. */
function linePosition() {
  const [marked] = chosenLines();
  const [lines, line] = [document.querySelector("#source .lines")?.getBoundingClientRect(), document.getElementById(`L${marked}`)];
  if (!lines || lines.top >= listingTop() - 8 || (line && isInView(line))) return marked;
  const scrolledTo = document.elementFromPoint(lines.left + lines.width / 2, listingTop() + 20)?.closest("li");
  return scrolledTo ? lineNumber(scrolledTo) : marked;
}

/** @param {1 | -1} direction */
function goToGap(direction) {
  const [gaps, from] = [gapStarts(), linePosition()];
  const ordered = direction > 0 ? gaps : gaps.toReversed();
  const next = ordered.find((line) => from === undefined || (lineNumber(line) - from) * direction > 0);
  const gap = next ?? ordered[0];
  if (!gap) return;
  wrapped = { line: lineNumber(gap), words: next ? "" : `Back at the ${direction > 0 ? "first" : "last"}: ` };
  goToLine(gap);
  countGaps();
}

function startGaps() {
  const [lines, strip] = [document.querySelector("#source .lines"), document.querySelector(".strip")];
  if (!lines || !strip) return;
  const count = gapStarts().length;
  const step = (/** @type {string} */ text, /** @type {string} */ key, /** @type {1 | -1} */ direction) => (
    button({}, () => goToGap(direction), text, element("span", {}, " gap ", element("kbd", {}, key)))
  );
  const name = element("b", {}, document.querySelector("h1")?.firstChild?.textContent ?? "");
  if (count) lines.parentElement?.before(element("p", { class: "gaps" }, name, element("output"), step("Previous", "p", -1), step("Next", "n", 1)));
  countGaps();
  addEventListener("hashchange", countGaps);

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
}
