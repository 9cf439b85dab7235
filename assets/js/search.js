// The search dialog.

const SEARCH_LABEL = "Search functions, classes, files and folders";
const SEARCH_HINT = "Type any part of a name, Class::method or file.c:12, or paste from a compiler or a debugger.";
const SEARCH_FAILURE = "The search's data could not be loaded. Press Enter to try again, or reload the page.";
const RESULTS_AT_ONCE = 50;
/** The results in this many shards are shown while the rest load. */
const FIRST_SHARDS = 3;
/** How long the last query's results may stay, so that the list does not flicker at each key. */
const STALE_MS = 150;

class SearchDialog {
  constructor() {
    this.input = element("input", {
      type: "text",
      role: "combobox",
      placeholder: SEARCH_LABEL,
      autocomplete: "off",
      spellcheck: "false",
      "aria-label": SEARCH_LABEL,
      "aria-controls": "search-results",
      "aria-expanded": "false",
    });
    this.list = element("div", { id: "search-results", role: "listbox", "aria-label": "Results", hidden: "" });
    this.status = element("p", { role: "status" }, SEARCH_HINT);
    this.dialog = dialog("search", "Search", this.input, this.list, this.status);
    this.selected = 0;
    /** @type {Promise<SearchIndex> | undefined} */
    this.index = undefined;
    /** Counts the searches, so that a slow one can tell that it is no longer wanted. */
    this.turn = 0;
    /** Settles when the list is that of the latest query. */
    this.searching = Promise.resolve();
    this.input.addEventListener("input", () => this.update());
    this.input.addEventListener("keydown", (event) => this.onKey(event));
    // A result on this very page loads nothing, so the dialog must close itself.
    this.list.addEventListener("click", (event) => eventElement(event, "a") && this.dialog.close());
  }

  open() {
    // The site may have been built again since the last search.
    this.index = undefined;
    this.update();
    this.dialog.showModal();
    this.input.select();
  }

  /** @param {number} kept How many results are listed already, when the reader asks for more. */
  update(kept = 0) {
    const turn = ++this.turn;
    const isCurrent = () => turn === this.turn;
    const attempt = () => this.search(kept, isCurrent);
    // After a new build, the shards of the one before are gone; its own index has others.
    this.searching = attempt().catch(() => {
      if (isCurrent()) this.index = undefined;
      return isCurrent() ? attempt() : undefined;
    }).catch(() => {
      if (!isCurrent()) return;
      this.index = undefined;
      this.show([], SEARCH_FAILURE);
    });
  }

  /**
   * @param {number} kept
   * @param {() => boolean} isCurrent
   */
  async search(kept, isCurrent) {
    const query = this.input.value.trim();
    const loading = (this.index ??= loadSearchIndex());
    if (!query) {
      this.show([], SEARCH_HINT);
      return void await loading;
    }
    const timer = setTimeout(() => isCurrent() && !kept && this.show([], "Searching…"), STALE_MS);
    try {
      const index = await loading;
      if (!isCurrent()) return;
      const { entries, line, remark } = await findMatches(index, query);
      const [others, room] = [findOtherFiles(index, query), kept + Math.max(kept, RESULTS_AT_ONCE)];
      const [listed, found] = [entries.slice(0, room), entries.length + others.length];
      const load = (/** @type {number[]} */ some) => Promise.all(some.map((entry) => loadResult(index, entry, line)));
      const shards = new Set();
      const early = kept ? -1 : listed.findIndex((entry) => shards.add(Math.floor(entry / index.head.entriesPerShard)).size > FIRST_SHARDS);
      if (early > 0) {
        const first = await load(listed.slice(0, early));
        if (!isCurrent()) return;
        clearTimeout(timer);
        this.show(first, "Searching…");
      }
      const results = [...await load(listed), ...others.slice(0, room - listed.length)];
      if (!isCurrent()) return;
      const hasMore = results.length < found;
      const count = `${hasMore ? `${grouped(results.length)} of ` : ""}${grouped(found)} found`;
      const status = results.length ? `${remark ?? ""} ${count}. ↑ ↓ to choose, Enter to open.`.trim() : "Nothing has that name.";
      this.show(results, status, hasMore, early > 0 ? this.selected : Math.min(kept, results.length - 1));
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * @param {SearchResult[]} results
   * @param {string} status
   */
  show(results, status, hasMore = false, selected = 0) {
    const option = (/** @type {SearchResult} */ result, /** @type {number} */ at) => element(
      "a",
      { id: `search-result-${at}`, role: "option", href: pageUrl(result.url), tabindex: "-1" },
      element("code", {}, result.qualifier, element("b", {}, result.name), result.signature),
      element("span", {}, result.kind),
      element("small", { class: result.level }, result.coverage),
      result.place && element("cite", {}, result.place),
    );
    this.list.replaceChildren(...results.map(option));
    if (hasMore) {
      const more = this.list.appendChild(element("div", { id: "search-more", class: "more", role: "option" }, "Show more"));
      more.addEventListener("click", () => {
        this.input.focus();
        this.update(results.length);
      });
    }
    this.list.hidden = results.length === 0;
    this.input.setAttribute("aria-expanded", String(results.length > 0));
    this.status.textContent = status;
    this.select(Math.max(selected, 0));
  }

  /** @param {number} at */
  select(at) {
    this.list.children[this.selected]?.removeAttribute("aria-selected");
    this.selected = at;
    const option = this.list.children[at];
    if (!option) return this.input.removeAttribute("aria-activedescendant");
    option.setAttribute("aria-selected", "true");
    option.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-activedescendant", option.id);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const count = this.list.children.length;
    if (event.key === "Enter") {
      if (!this.index) this.update();
      const { turn } = this;
      void this.searching.then(() => turn === this.turn && this.dialog.open && /** @type {HTMLElement | undefined} */ (this.list.children[this.selected])?.click());
    } else if (count && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      this.select((this.selected + (event.key === "ArrowDown" ? 1 : count - 1)) % count);
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** @type {SearchDialog | undefined} */
let searchDialog;

function openSearch() {
  searchDialog ??= new SearchDialog();
  searchDialog.open();
}
