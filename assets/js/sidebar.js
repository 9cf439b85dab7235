// The sidebar: a file's outline, and the tree of folders or of scopes around the page.

/** @typedef {[number, string, string, number | null, string, number]} TreeNode Its parent, name, page, tenths of a percent, level and remarks. */

/** The bits of a node's remarks. */
const [COUNTS_FUNCTIONS, IS_ESTIMATED, IS_NO_PRODUCT] = [1, 2, 4];

/** A branch shows this many entries, around the current page; its own page lists them all. */
const MOST_BRANCH_ENTRIES = 200;
/** Browsers lay out only those parts of an outline that are in view. */
const OUTLINE_PART_ENTRIES = 30;

/** @returns {HTMLElement[]} A heading and a list made from the file's table of functions, if it has one. */
function outline() {
  const list = element("ul", { class: "outline" });
  let group = element("ul");
  for (const row of /** @type {NodeListOf<HTMLTableRowElement>} */ (document.querySelectorAll("#functions tbody tr"))) {
    const name = row.cells[0].querySelector("a, b");
    const [text, href] = [name?.textContent ?? "", name?.getAttribute("href")];
    if (row.id) {
      if (group.childElementCount === OUTLINE_PART_ENTRIES) list.append(element("li", {}, (group = element("ul"))));
      const link = element("a", { href: href ?? `#${row.id}`, title: text + (row.querySelector("i")?.textContent ?? "") }, text);
      group.append(element("li", { class: row.className }, element("div", {}, link)));
    } else if (row.nextElementSibling) {
      group = element("ul");
      // The end of a qualified name says the most.
      const label = text.includes(" of ") ? text : text.slice(text.lastIndexOf(":") + 1);
      list.append(element("li", {}, element("div", {}, href ? element("a", { href, title: text }, label) : element("b", { title: text }, label)), group));
    }
  }
  return list.childElementCount ? [element("h2", {}, "Outline"), list] : [];
}

/**
 * @param {TreeNode[]} nodes The first is the root.
 * @param {HTMLElement} list
 * @param {boolean} sortsByName
 */
function fillTree(nodes, list, sortsByName) {
  /** @type {Map<number, number[]>} */
  const children = new Map();
  nodes.forEach(([parent], at) => at > 0 && (children.get(parent)?.push(at) ?? children.set(parent, [at])));
  // A further page of a long table has the same start as its first. Some hosts drop `.html`.
  const here = currentPage();
  const current = nodes.findIndex((node) => here.startsWith(node[2].slice(0, -".html".length)));
  const way = new Set([0]);
  for (let at = current; at > 0; at = nodes[at][0]) way.add(at);

  /**
   * @param {number} parent
   * @returns {HTMLLIElement[]}
   */
  function entries(parent) {
    const all = children.get(parent) ?? [];
    if (sortsByName) all.sort((a, b) => Number(children.has(b)) - Number(children.has(a)) || (nodes[a][1] < nodes[b][1] ? -1 : 1));
    all.sort((a, b) => (nodes[a][5] & IS_NO_PRODUCT) - (nodes[b][5] & IS_NO_PRODUCT));
    const first = Math.max(0, Math.min(all.findIndex((at) => way.has(at)) - MOST_BRANCH_ENTRIES / 2, all.length - MOST_BRANCH_ENTRIES));
    const shown = all.slice(first, first + MOST_BRANCH_ENTRIES).map(entry);
    const rest = element("a", { href: pageUrl(nodes[parent][2]) }, `All ${grouped(all.length)}…`);
    return shown.length < all.length ? [...shown, element("li", {}, element("div", {}, rest))] : shown;
  }

  /**
   * @param {number} at
   * @returns {HTMLLIElement}
   */
  function entry(at) {
    const [, name, url, tenths, level, remarks] = nodes[at];
    const link = element("a", { href: pageUrl(url), title: name, ...(at === current && { "aria-current": "page" }) }, name);
    const rate = tenths === null ? "–" : `${remarks & IS_ESTIMATED ? "~" : ""}${(tenths / 10).toFixed(1)}%`;
    const mark = remarks & COUNTS_FUNCTIONS ? element("abbr", { title: "Of its functions; some or all of it has no line data" }, "ƒ ") : "";
    const line = element("div", remarks & IS_NO_PRODUCT ? { class: "no-product" } : {}, link, element("small", { class: level }, mark, rate));
    const item = element("li", {}, line);
    if (!children.has(at)) return item;
    const flip = () => {
      const isOpen = item.childElementCount > 1;
      if (isOpen) item.lastElementChild?.remove();
      else item.append(element("ul", {}, ...entries(at)));
      toggle.setAttribute("aria-expanded", String(!isOpen));
      return !isOpen;
    };
    // The history keeps what the reader chose, for when Back leads here. The hash is the source's and the tables'.
    const choose = () => history.replaceState({ ...history.state, branches: { ...history.state?.branches, [url]: flip() } }, "");
    const toggle = button({ class: "toggle", "aria-label": `Inside ${name}`, "aria-expanded": "false" }, choose);
    line.prepend(toggle);
    if (history.state?.branches?.[url] ?? way.has(at)) flip();
    return item;
  }

  list.append(...entries(0));
  const marked = list.querySelector("[aria-current]");
  if (marked) list.scrollTop = marked.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 2;
}

function startSidebar() {
  const showsFiles = document.body.matches(".is-file, .is-folder");
  if (!showsFiles && !document.body.matches(".is-class, .is-namespace, .is-scope")) return;
  const [tree, heading] = [element("ul"), element("h2", {}, showsFiles ? "Files" : "Classes and namespaces")];
  const parts = [...(document.body.matches(".is-file") ? outline() : []), heading, tree];
  document.body.append(element("nav", { class: "sidebar", "aria-label": "Sidebar" }, ...parts));

  const fill = async () => {
    // Only this small script has a fixed name, so only it must not come from a cache.
    const scripts = /** @type {{ files: string, scopes: string }} */ (await loadData(`tree/index.js?${Date.now()}`));
    const [metric, nodes] = /** @type {[string, TreeNode[]]} */ (await loadData(showsFiles ? scripts.files : scripts.scopes));
    heading.append(element("span", {}, metric));
    fillTree(nodes, tree, !showsFiles);
  };
  const load = () => fill().catch(() => tree.append(element("li", {}, `The tree could not be loaded. ${RELOAD_REQUEST}`)));
  // A narrow screen has no sidebar, and need not load its data.
  const isWide = matchMedia("(min-width: 1100px)");
  if (isWide.matches) void load();
  else isWide.addEventListener("change", load, { once: true });
}
