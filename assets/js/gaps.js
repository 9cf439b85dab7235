// The way from gap to gap in a source: a bar that stays in view, and the strip beside the lines.

/** @returns {HTMLElement[]} The first line of each run of missed, or of partly covered, lines. */
function gapStarts() {
  const measured = Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("#source li[class]")));
  return measured.filter((line, at) => line.className !== "h" && line.className !== measured[at - 1]?.className);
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
  const [gap, status] = [next ?? ordered[0], document.querySelector(".gaps output")];
  if (!gap || !status) return;
  goToLine(gap);
  const wrap = next ? "" : `Back at the ${direction > 0 ? "first" : "last"}: `;
  status.textContent = `${wrap}${grouped(gaps.indexOf(gap) + 1)} of ${grouped(gaps.length)}`;
}

function startGaps() {
  const [lines, strip] = [document.querySelector("#source .lines"), document.querySelector(".strip")];
  if (!lines || !strip) return;
  const count = gapStarts().length;
  const step = (/** @type {string} */ text, /** @type {string} */ key, /** @type {1 | -1} */ direction) => (
    button({}, () => goToGap(direction), text, element("span", {}, " gap ", element("kbd", {}, key)))
  );
  const name = element("b", {}, document.querySelector("h1")?.firstChild?.textContent ?? "");
  const status = element("output", {}, `${grouped(count)} ${count === 1 ? "gap" : "gaps"}`);
  if (count) lines.parentElement?.before(element("p", { class: "gaps" }, name, status, step("Previous", "p", -1), step("Next", "n", 1)));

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
