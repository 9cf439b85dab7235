// The search dialog.

const SEARCH_HINT = "Type any part of a name, a qualified name such as Class::method, or paste a mangled name.";

class SearchDialog {
  constructor() {
    this.input = element("input", {
      type: "text",
      role: "combobox",
      placeholder: "Search functions, classes and files",
      autocomplete: "off",
      spellcheck: "false",
      "aria-label": "Search functions, classes and files",
      "aria-controls": "search-results",
      "aria-expanded": "false",
    });
    this.list = element("div", { id: "search-results", role: "listbox", "aria-label": "Results", hidden: "" });
    this.status = element("p", { role: "status" }, SEARCH_HINT);
    this.dialog = dialog("search", "Search", this.input, this.list, this.status);
    this.selected = 0;
    /** Settles when the list is that of the latest query. */
    this.searching = Promise.resolve();
    this.input.addEventListener("input", () => (this.searching = this.update()));
    this.input.addEventListener("keydown", (event) => this.onKey(event));
    // A result on this very page loads nothing, so the dialog must close itself.
    this.list.addEventListener("click", () => this.dialog.close());
  }

  open() {
    loadSearchIndex().catch(() => this.fail());
    this.dialog.showModal();
    this.input.select();
  }

  fail() {
    this.status.textContent = "The search index could not be loaded.";
  }

  async update() {
    const query = this.input.value.trim();
    const isCurrent = () => query === this.input.value.trim();
    if (!query) return this.show([], SEARCH_HINT);
    try {
      const results = await search(query, (partial) => {
        if (isCurrent() && partial.length) this.show(partial, "Searching…");
        return isCurrent();
      });
      const found = results.length === MOST_RESULTS ? `The first ${MOST_RESULTS} results` : `${results.length} found`;
      if (isCurrent()) this.show(results, results.length ? `${found}. ↑ ↓ to choose, Enter to open.` : "Nothing has that name.");
    } catch {
      this.fail();
    }
  }

  /**
   * @param {SearchResult[]} results
   * @param {string} status
   */
  show(results, status) {
    const option = (/** @type {SearchResult} */ result, /** @type {number} */ at) => element(
      "a",
      { id: `search-result-${at}`, role: "option", href: siteRoot + result.url, tabindex: "-1" },
      element("code", {}, result.qualifier, element("b", {}, result.name), result.signature),
      element("span", {}, result.kind),
      element("small", { class: result.level }, result.coverage),
    );
    this.list.replaceChildren(...results.map(option));
    this.list.hidden = results.length === 0;
    this.input.setAttribute("aria-expanded", String(results.length > 0));
    this.status.textContent = status;
    this.select(0);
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
      void this.searching.then(() => /** @type {HTMLElement | undefined} */ (this.list.children[this.selected])?.click());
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
