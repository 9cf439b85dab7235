// Compares two tests: what one runs and the other does not. Their names live in the URL's hash.

/** Of each test, this many files are listed. */
const MOST_COMPARED_FILES = 200;

/** @typedef {{ name: string, url: string, lines: number[][], branches: number[][] }} ReachedFile */
/** @typedef {{ sets: string[], files: ReachedFile[] }} Reach As `src/site/parts/comparison.rs` writes it. */

/**
 * @param {Reach} reach
 * @param {number} test Its number, from 1.
 * @returns {boolean[]} For each set, whether the test is in it.
 */
function setsWith(reach, test) {
  const ranges = (/** @type {string} */ set) => set.split(",").map((range) => range.split("-").map(Number));
  return reach.sets.map((set) => ranges(set).some(([first, last = first]) => first <= test && test <= last));
}

/**
 * @param {ReachedFile} file
 * @param {boolean[]} own
 * @param {boolean[]} other
 * @returns What only the first test runs, and its own branches on the lines that both run.
 */
function onlyIn(file, own, other) {
  /** @type {number[][]} */
  const stretches = [];
  let [lines, isOpen] = [0, false];
  for (const [first, last, count, set] of file.lines) {
    const isOwn = own[set] && !other[set];
    if (isOwn && isOpen) stretches[stretches.length - 1][1] = last;
    else if (isOwn) stretches.push([first, last]);
    [lines, isOpen] = [lines + (isOwn ? count : 0), isOwn];
  }
  const branches = file.branches.filter(([, set, ofLine]) => own[set] && !other[set] && other[ofLine]).map(([line]) => line);
  return { file, stretches, lines, branches };
}

/**
 * @param {string} name
 * @param {ReturnType<typeof onlyIn>[]} all
 * @returns {HTMLElement}
 */
function comparedSide(name, all) {
  const found = all.filter((one) => one.lines + one.branches.length > 0).sort((a, b) => b.lines - a.lines);
  const lines = found.reduce((sum, one) => sum + one.lines, 0);
  const branches = found.reduce((sum, one) => sum + one.branches.length, 0);
  const amounts = [
    lines ? `${grouped(lines)} ${lines === 1 ? "line" : "lines"}` : "",
    branches ? `${grouped(branches)} ${branches === 1 ? "branch" : "branches"} on shared lines` : "",
  ];
  const items = found.slice(0, MOST_COMPARED_FILES).map(({ file, stretches, branches }) => {
    const link = (/** @type {number[]} */ [first, last = first]) =>
      element("a", { href: pageUrl(`${file.url}#L${first}${last > first ? `-L${last}` : ""}`) }, last > first ? `${first}–${last}` : String(first));
    const links = (/** @type {string} */ label, /** @type {number[][]} */ places) =>
      places.length ? [element("div", {}, label, ...places.flatMap((place) => [" ", link(place)]))] : [];
    const ofBranches = [...new Set(branches)].map((line) => [line]);
    return element("li", {}, element("b", {}, file.name), ...links("Lines", stretches), ...links("Branches at", ofBranches));
  });
  const more = found.length - items.length;
  return element(
    "div",
    {},
    element("h3", {}, `Only ${name}`),
    element("p", {}, amounts.filter(Boolean).join(", and ") || "Nothing"),
    element("ul", {}, ...items, ...(more ? [element("li", {}, `Files not shown: ${grouped(more)}`)] : [])),
  );
}

function startCompare() {
  const place = document.getElementById("compare");
  if (!place) return;
  const [names, sides] = [element("datalist", { id: "test-names" }), element("div", { class: "sides", "aria-live": "polite" })];
  const boxes = ["One test", "Another test"].map((label, at) =>
    element("input", { type: "search", name: "ab"[at], list: names.id, placeholder: label, "aria-label": label }));
  place.append(element("h2", {}, "Compare two tests"), element("div", { class: "toolbar" }, ...boxes, names), sides);

  const loadTests = async () => {
    const tests = /** @type {[string, string][]} */ (await loadData(place.dataset.tests ?? "")).map(([name]) => name);
    if (!names.firstChild) for (const value of tests) names.append(element("option", { value }));
    return tests;
  };
  const compare = async (/** @type {string[]} */ chosen) => {
    if (!chosen.every(Boolean)) return [];
    const tests = await loadTests();
    const unknown = chosen.find((name) => !tests.includes(name));
    if (unknown) return [`No test with coverage is named “${unknown}”.`];
    const reach = /** @type {Reach} */ (await loadData(place.dataset.reach ?? ""));
    const sets = chosen.map((name) => setsWith(reach, tests.indexOf(name) + 1));
    return chosen.map((name, at) => comparedSide(name, reach.files.map((file) => onlyIn(file, sets[at], sets[1 - at]))));
  };
  const show = async () => {
    const chosen = boxes.map((box) => box.value);
    const result = await compare(chosen).catch(() => [`The tests could not be loaded. ${RELOAD_REQUEST}`]);
    if (boxes.every((box, at) => box.value === chosen[at])) sides.replaceChildren(...result);
  };
  const follow = () => {
    for (const box of boxes) box.value = hashState().get(box.name) ?? "";
    void show();
  };
  for (const box of boxes) {
    // A fault shows once there is something to compare.
    box.addEventListener("focus", () => void loadTests().catch(() => null));
    box.addEventListener("input", () => {
      const state = hashState();
      state.set(box.name, box.value);
      history.replaceState(history.state, "", `#${state}`);
      void show();
    });
  }
  addEventListener("hashchange", follow);
  follow();
}
