// Sorting, filtering and paging. The view lives in the URL's hash, so that a link can share it.

/** For a table that does not say how many rows its pages have. */
const PAGE_ROWS = 500;
const TEXT_COLUMNS = ".name, .code, .word, .text";

/** @typedef {{ sort: string, order: string, filter: string, gaps: string, page: string }} TableView */
/** @typedef {{ parts: string[], tops: Record<string, string>, items: number }} TableIndex As `src/site/parts/long_table.rs` writes it. */

class DataTable {
  /**
   * @param {HTMLTableElement} table
   * @param {boolean} isAlone If not, its keys in the hash start with its section's id.
   */
  constructor(table, isAlone) {
    this.table = table;
    this.section = table.closest("section") ?? document.body;
    this.prefixes = [...(isAlone ? [""] : []), `${this.section.id}.`];
    this.rows = rowsOnPage(table);
    /** The data script that leads to all the rows, until they are loaded. */
    this.script = table.dataset.rows;
    this.ownPage = Number(table.dataset.page ?? 1);
    this.pageRows = Number(table.dataset.size ?? PAGE_ROWS);
    this.headings = Array.from(table.tHead?.rows[0].cells ?? []);
    /** The view that is on the page. */
    this.shown = this.rows.length > this.pageRows ? "" : JSON.stringify(this.view(new URLSearchParams()));
    this.filter = element("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the table" });
    this.gaps = element("input", { type: "checkbox" });
    this.count = element("output");
    this.printed = element("p", { class: "printed" });
    this.pager = new Pager(this.section, (page) => this.change({ page: String(page) }));
    this.addControls();
  }

  addControls() {
    for (const [at, heading] of this.headings.entries()) {
      // On a narrow screen the columns wrap, and CSS puts each one's title above its number.
      this.table.style.setProperty(`--title${at + 1}`, JSON.stringify(heading.textContent?.trim()));
      heading.replaceChildren(button({ class: "sort" }, () => this.sortBy(heading), heading.textContent ?? ""));
    }
    this.filter.addEventListener("input", () => this.change({ filter: this.filter.value }));
    this.gaps.addEventListener("change", () => this.change({ gaps: this.gaps.checked ? "1" : "" }));
    // The top of a ranking, with a link to the rest, has nothing to filter.
    if (!this.script && this.rows.filter((row) => !row.isGroup).length < 2 || this.section.matches(".top")) return;
    const hasCoverage = this.rows.some((row) => /^[fm]/.test(row.values));
    const gaps = hasCoverage ? [element("label", {}, this.gaps, "Not fully covered")] : [];
    this.table.parentElement?.before(element("div", { class: "toolbar" }, this.filter, ...gaps, this.count), this.printed);
  }

  /**
   * @param {URLSearchParams} state
   * @returns {TableView}
   */
  view(state) {
    const get = (/** @type {string} */ key) => this.prefixes.map((prefix) => state.get(prefix + key)).find(Boolean) ?? "";
    return { sort: get("sort"), order: get("order"), filter: get("filter"), gaps: get("gaps"), page: get("page") };
  }

  /** @param {HTMLElement} heading */
  sortBy(heading) {
    const { sort, order } = this.view(hashState());
    // The first click shows what a reader looks for: the lowest rate, or the highest count.
    const descending = sort === heading.dataset.key ? order !== "desc" : heading.matches(".count, .calls");
    this.change({ sort: heading.dataset.key, order: descending ? "desc" : "asc" });
  }

  /** @param {Partial<TableView>} changes */
  change(changes) {
    const state = hashState();
    for (const [key, value] of Object.entries({ page: "", ...changes })) {
      this.prefixes.slice(1).forEach((prefix) => state.delete(prefix + key));
      if (value) state.set(this.prefixes[0] + key, value);
      else state.delete(this.prefixes[0] + key);
    }
    history.replaceState(history.state, "", `#${String(state) || `${this.prefixes[0]}filter=`}`);
    void this.refresh();
  }

  /** Shows the view that the hash asks for, or the page with the row that it names. */
  async refresh() {
    if (this.script && JSON.stringify(this.view(hashState())) !== this.shown) {
      this.count.value = "Loading…";
      try {
        if (await this.load(this.script)) return;
      } catch {
        this.count.value = `The other rows could not be loaded. ${RELOAD_REQUEST}`;
        return;
      }
    }
    const view = this.view(hashState());
    const isTarget = (/** @type {TableRow} */ row) => typeof row.source !== "string" && `#${row.source.id}` === location.hash;
    const target = this.rows.length > this.pageRows ? this.rows.findIndex(isTarget) : -1;
    if (target >= 0) view.page = String(Math.floor(target / this.pageRows) + 1);
    if (JSON.stringify(view) !== this.shown) this.arrange(view);
  }

  /**
   * Loads all the rows, unless the site has the very page that is wanted.
   * @param {string} script
   * @returns {Promise<boolean>} Whether there is no more to do.
   */
  async load(script) {
    const index = /** @type {TableIndex} */ (await loadData(script));
    const view = this.view(hashState());
    const top = !view.filter && !view.gaps && Number(view.page) <= 1 && index.tops[`${view.sort}:${view.order || "asc"}`];
    const rows = await loadRows(top ? [top] : index.parts);
    if (!top && this.script) [this.rows, this.script, this.shown] = [rows, undefined, ""];
    const isStillWanted = JSON.stringify(view) === JSON.stringify(this.view(hashState()));
    if (top && isStillWanted) this.show(view, rows, [1, Math.ceil(index.items / this.pageRows)], "");
    return Boolean(top);
  }

  /**
   * @param {number} column
   * @returns {(row: TableRow) => SortKey}
   */
  keyOf(column) {
    const place = this.headings.filter((heading) => heading.matches(TEXT_COLUMNS)).indexOf(this.headings[column]);
    return place < 0 ? (row) => numberKey(row.values.split(",")[column]) : (row) => textKey(row.texts[place] ?? "");
  }

  /** @param {TableView} view */
  arrange(view) {
    const words = view.filter.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWords = (/** @type {string} */ text) => words.every((word) => text.includes(word));
    // On a class's page, `Class::method` finds a method.
    const heading = document.querySelector(":is(.is-class, .is-namespace, .is-scope) h1")?.firstChild?.textContent?.trim();
    const scope = heading ? (document.querySelector(".crumbs")?.textContent ?? "") + heading : "";
    const items = this.rows.filter((row) => !row.isGroup);
    const matches = items.filter((row) => !(view.gaps && row.values[0] === "f") && (!words.length || hasWords(row.searchText(scope))));
    const column = this.headings.findIndex((column) => column.dataset.key === view.sort);
    let rows = this.rows;
    if (column >= 0) {
      rows = sortedRows(matches, this.keyOf(column), view.order === "desc");
    } else if (matches.length < items.length) {
      rows = matches.flatMap((row, at) => (row.group && row.group !== matches[at - 1]?.group ? [row.group, row] : [row]));
    }
    const pages = Math.max(1, Math.ceil(rows.length / this.pageRows));
    const page = Math.min(pages, Math.max(1, Math.floor(Number(view.page)) || (rows === this.rows ? this.ownPage : 1)));
    const count = matches.length < items.length ? `${grouped(matches.length)} of ${grouped(items.length)}` : "";
    this.show(view, rows.slice((page - 1) * this.pageRows, page * this.pageRows), [page, pages], count);
  }

  /**
   * @param {TableView} view
   * @param {TableRow[]} rows
   * @param {[number, number]} position The page, and how many there are.
   * @param {string} count
   */
  show(view, rows, [page, pages], count) {
    this.shown = JSON.stringify(view);
    for (const row of rows) {
      const scope = !row.isGroup && row.group?.scope;
      if (scope) row.element.cells[0].dataset.q = scope;
    }
    this.table.tBodies[0].replaceChildren(...rows.map((row) => row.element));
    for (const heading of this.headings) {
      if (heading.dataset.key === view.sort) heading.setAttribute("aria-sort", view.order === "desc" ? "descending" : "ascending");
      else heading.removeAttribute("aria-sort");
    }
    this.table.classList.toggle("flat", this.headings.some((heading) => heading.dataset.key === view.sort));
    if (this.filter.value !== view.filter) this.filter.value = view.filter;
    this.gaps.checked = Boolean(view.gaps);
    this.count.value = count;
    const conditions = [view.filter && `have “${view.filter}”`, view.gaps && "are not fully covered"].filter(Boolean);
    this.printed.textContent = count && `Only the ${count} rows that ${conditions.join(" and ")}.`;
    this.pager.show(page, pages);
  }
}

/** @returns {() => void} Brings every table in line with the hash. */
function startTables() {
  const found = /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table[data-values]"));
  const tables = Array.from(found, (table) => new DataTable(table, found.length === 1));
  return () => {
    // Following a link to an anchor is no reason to undo a sort, unless the anchor is a row that is out of view.
    const keepsView = !location.hash.includes("=") && document.getElementById(location.hash.slice(1));
    for (const table of tables) if (!keepsView || !table.shown || /^#f\d/.test(location.hash)) void table.refresh();
    // A link to a filtered table, as from the map, leads there.
    document.getElementById(/^#([\w-]+)\.filter=[^&]*$/.exec(location.hash)?.[1] ?? "")?.scrollIntoView();
  };
}
