// Sorting, filtering and paging. The view lives in the URL's hash, so that a link can share it.

/** For a table that does not say how many rows its pages have. */
const PAGE_ROWS = 500;

/** @typedef {{ sort: string, order: string, filter: string, gaps: string, page: string }} TableView */

class DataTable {
  /**
   * @param {HTMLTableElement} table
   * @param {string} prefix Keeps the keys of several tables on a page apart.
   */
  constructor(table, prefix) {
    this.table = table;
    this.prefix = prefix;
    this.rows = tableRows(table.tBodies[0].rows);
    /** The data scripts with all the rows, until they are loaded. */
    this.scripts = Array.from({ length: Number(table.dataset.parts ?? 0) }, (_, at) => `${table.dataset.rows}-${at + 1}.js`);
    this.ownPage = Number(table.dataset.page ?? 1);
    this.pageRows = Number(table.dataset.size ?? PAGE_ROWS);
    this.headings = Array.from(table.tHead?.rows[0].cells ?? []);
    this.keys = this.headings.map((heading) => (heading.textContent ?? "").toLowerCase().replace(/\W+/g, "-"));
    /** The view that is on the page. */
    this.shown = this.rows.length > this.pageRows ? "" : JSON.stringify(this.view(new URLSearchParams()));
    this.filter = element("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the table" });
    this.gaps = element("input", { type: "checkbox" });
    this.count = element("output");
    this.pager = table.parentElement?.querySelector(".pages") ?? element("p", { class: "pages" });
    this.addControls();
  }

  addControls() {
    this.headings.forEach((heading, column) => {
      heading.replaceChildren(button({ class: "sort" }, () => this.sortBy(column), heading.textContent ?? ""));
    });
    this.filter.addEventListener("input", () => this.change({ filter: this.filter.value }));
    this.gaps.addEventListener("change", () => this.change({ gaps: this.gaps.checked ? "1" : "" }));
    // The top of a ranking, with a link to the rest, has nothing to filter.
    if (this.rows.filter((row) => !row.isGroup).length < 2 || this.table.parentElement?.querySelector("h2 a")) return;
    const hasCoverage = this.table.querySelector("tr.r, tr.p, tr.n, td:not(:first-child) i");
    const gaps = hasCoverage ? [element("label", {}, this.gaps, "Not fully covered")] : [];
    this.table.before(element("div", { class: "toolbar" }, this.filter, ...gaps, this.count));
  }

  /**
   * @param {URLSearchParams} state
   * @returns {TableView}
   */
  view(state) {
    const get = (/** @type {string} */ key) => state.get(this.prefix + key) ?? "";
    return { sort: get("sort"), order: get("order"), filter: get("filter"), gaps: get("gaps"), page: get("page") };
  }

  /** @param {number} column */
  sortBy(column) {
    const { sort, order } = this.view(hashState());
    // The first click shows what a reader looks for: the lowest rate, or the highest count.
    const isCount = this.headings[column].matches(".calls, th + :not([class])") && !this.rows.some((row) => row.cells[column]?.includes("/"));
    const descending = sort === this.keys[column] ? order !== "desc" : isCount && this.keys[column] !== "change";
    this.change({ sort: this.keys[column], order: descending ? "desc" : "asc" });
  }

  /** @param {Partial<TableView>} changes */
  change(changes) {
    const state = hashState();
    for (const [key, value] of Object.entries({ page: "", ...changes })) {
      if (value) state.set(this.prefix + key, value);
      else state.delete(this.prefix + key);
    }
    history.replaceState(null, "", `#${String(state) || `${this.prefix}filter=`}`);
    void this.refresh();
  }

  /** Shows the view that the hash asks for, or the page with the row that it names. */
  async refresh() {
    if (JSON.stringify(this.view(hashState())) !== this.shown && this.scripts.length) {
      this.count.value = "Loading…";
      const parts = await Promise.all(this.scripts.map(loadData)).catch(() => null);
      if (!parts) return void (this.count.value = "The other rows could not be loaded.");
      if (this.scripts.length) this.rows = tableRows(/** @type {string[][]} */ (parts).flat());
      this.scripts = [];
    }
    const view = this.view(hashState());
    const isTarget = (/** @type {TableRow} */ row) => typeof row.source !== "string" && `#${row.source.id}` === location.hash;
    const target = this.rows.length > this.pageRows ? this.rows.findIndex(isTarget) : -1;
    if (target >= 0) view.page = String(Math.floor(target / this.pageRows) + 1);
    if (JSON.stringify(view) !== this.shown) this.show(view);
  }

  /** @param {TableView} view */
  show(view) {
    this.shown = JSON.stringify(view);
    const words = view.filter.toLowerCase().split(/\s+/).filter(Boolean);
    const items = this.rows.filter((row) => !row.isGroup);
    const matches = items.filter((row) => !(view.gaps && row.isFull) && words.every((word) => row.text.includes(word)));
    const column = this.keys.indexOf(view.sort);
    let rows = this.rows;
    if (column >= 0) {
      rows = sortedRows(matches, column, column === 0 || this.headings[column].matches(".text"), view.order === "desc");
    } else if (matches.length < items.length) {
      rows = matches.flatMap((row, at) => (row.group && row.group !== matches[at - 1]?.group ? [row.group, row] : [row]));
    }
    const pages = Math.max(1, Math.ceil(rows.length / this.pageRows));
    const page = Math.min(pages, Math.max(1, Math.floor(Number(view.page)) || (rows === this.rows ? this.ownPage : 1)));
    const visible = rows.slice((page - 1) * this.pageRows, page * this.pageRows);
    for (const row of visible) {
      const heading = row.isGroup ? undefined : row.group?.element;
      const scope = heading?.dataset.q === "" ? heading.querySelector("a")?.textContent : heading?.dataset.q;
      if (scope) row.element.cells[0].dataset.q = scope;
    }
    this.table.tBodies[0].replaceChildren(...visible.map((row) => row.element));
    this.table.classList.toggle("flat", column >= 0);

    this.headings.forEach((heading, at) => {
      if (at === column) heading.setAttribute("aria-sort", view.order === "desc" ? "descending" : "ascending");
      else heading.removeAttribute("aria-sort");
    });
    if (this.filter.value !== view.filter && document.activeElement !== this.filter) this.filter.value = view.filter;
    this.gaps.checked = Boolean(view.gaps);
    this.count.value = matches.length < items.length ? `${grouped(matches.length)} of ${grouped(items.length)}` : "";
    this.showPager(page, pages);
  }

  /**
   * @param {number} page
   * @param {number} pages
   */
  showPager(page, pages) {
    if (pages === 1) return this.pager.remove();
    const step = (/** @type {string} */ text, /** @type {number} */ to) => {
      const turn = () => {
        this.change({ page: String(to) });
        this.table.parentElement?.scrollIntoView();
      };
      return button(to < 1 || to > pages || to === page ? { disabled: "" } : {}, turn, text);
    };
    const position = `Page ${grouped(page)} of ${grouped(pages)}`;
    this.pager.replaceChildren(step("First", 1), step("Previous", page - 1), position, step("Next", page + 1), step("Last", pages));
    this.table.after(this.pager);
  }
}

/** @returns {() => void} Brings every table in line with the hash. */
function startTables() {
  const found = /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table.data"));
  const tables = Array.from(found, (table) => new DataTable(table, found.length > 1 ? `${table.parentElement?.id}.` : ""));
  return () => {
    // Following a link to an anchor is no reason to undo a sort, unless the anchor is a row that is out of view.
    const keepsView = !location.hash.includes("=") && document.getElementById(location.hash.slice(1));
    for (const table of tables) if (!keepsView || !table.shown || /^#f\d/.test(location.hash)) void table.refresh();
  };
}
