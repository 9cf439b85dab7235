// The rows of a table, and their order. `src/site/parts/order.rs` has the same rules.
//
// A row's values are a letter and then a field for each later cell, between commas: `m,12/15,,-3`. The letter is `g`
// for a group's heading, `f` for a row that is fully covered, `m` for one that is not, or none. A field is a whole
// number, a fraction, or empty.

/** @typedef {string[]} RowData A row of a data script: its markup, its values, and the text of each text cell. */
/** @typedef {{ over: number, under: number, exact: string } | string | null} SortKey A fraction, a text, or nothing. */

class TableRow {
  /**
   * @param {HTMLTableRowElement | string} source A long table's rows arrive as markup, and only those that are shown become elements.
   * @param {string} values
   * @param {string[] | undefined} texts
   * @param {TableRow | undefined} previous
   */
  constructor(source, values, texts, previous) {
    this.source = source;
    this.values = values;
    this.knownTexts = texts;
    this.isGroup = values === "g";
    /** @type {TableRow | undefined} The heading above this row. */
    this.group = this.isGroup ? this : previous?.group;
  }

  /** @returns {string[]} Of the name, and of the other cells that hold text. */
  get texts() {
    this.knownTexts ??= [this.element.cells[0], ...this.element.querySelectorAll("td.text")].map(ownText);
    return this.knownTexts;
  }

  /** @returns {string | undefined} For a group's heading: what qualifies the names in its rows. */
  get scope() {
    const scope = typeof this.source === "string" ? undefined : this.source.dataset.q;
    return scope === "" ? this.element.querySelector("a, b")?.textContent ?? "" : scope;
  }

  /**
   * @param {string} tableScope
   * @returns {string} What a filter looks in.
   */
  searchText(tableScope) {
    const scope = this.group?.scope ?? tableScope;
    return `${this.group?.texts[0] ?? ""} ${scope && `${scope}::`}${this.texts.join(" ")}`.toLowerCase();
  }

  /** @returns {HTMLTableRowElement} */
  get element() {
    if (typeof this.source === "string") {
      // This markup is the site's own, escaped when it was built.
      const body = element("tbody");
      body.innerHTML = this.source;
      this.source = body.rows[0];
      adoptLinks(this.source);
      linkToSymbols(this.source);
    }
    return this.source;
  }
}

/**
 * @param {Node} node
 * @returns {string} Its text, without that of its controls.
 */
function ownText(node) {
  if (!(node instanceof Element)) return node.textContent ?? "";
  return node.matches("summary, button, .s, .way") ? " " : Array.from(node.childNodes, ownText).join("");
}

/**
 * @param {HTMLTableElement} table
 * @returns {TableRow[]}
 */
function rowsOnPage(table) {
  const values = table.dataset.values?.split(";") ?? [];
  /** @type {TableRow[]} */
  const rows = [];
  for (const row of table.tBodies[0].rows) rows.push(new TableRow(row, values[rows.length], undefined, rows.at(-1)));
  return rows;
}

/**
 * @param {string[]} scripts
 * @returns {Promise<TableRow[]>}
 */
async function loadRows(scripts) {
  /** @type {TableRow[]} */
  const rows = [];
  for (const part of /** @type {RowData[][]} */ (await Promise.all(scripts.map(loadData)))) {
    for (const row of part) rows.push(new TableRow(row[0], row[1], row.slice(2), rows.at(-1)));
  }
  return rows;
}

/**
 * @param {string} field
 * @returns {SortKey}
 */
function numberKey(field) {
  const [over, under = "1"] = field.split("/");
  return field ? { over: Number(over), under: Number(under), exact: over } : null;
}

/**
 * Sorts without case, and `f2` before `f10`: each run of digits gets its length in front.
 * @param {string} text
 * @returns {SortKey}
 */
function textKey(text) {
  return text.toLowerCase().replace(/\d+/g, (digits) => String.fromCharCode(48 + Math.min(digits.length, 16)) + digits);
}

/**
 * @param {NonNullable<SortKey>} a
 * @param {NonNullable<SortKey>} b
 * @returns {number}
 */
function compareKeys(a, b) {
  if (typeof a === "string" || typeof b === "string") return a < b ? -1 : Number(a > b);
  // Between equal rates, the larger thing is the further from the middle: 0/90 before 0/2, and 2/2 before 90/90.
  const difference = a.over * b.under - b.over * a.under || (a.over * 2 < a.under ? b.under - a.under : a.under - b.under);
  // Counts pass 2^53, where a float no longer tells them apart.
  return difference || (a.exact === b.exact ? 0 : Number(BigInt(a.exact) - BigInt(b.exact)));
}

/**
 * Rows with nothing to sort by come last in both directions.
 * @param {TableRow[]} rows
 * @param {(row: TableRow) => SortKey} keyOf
 * @param {boolean} descending
 * @returns {TableRow[]}
 */
function sortedRows(rows, keyOf, descending) {
  const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
  keyed.sort((a, b) => {
    if (a.key === null || b.key === null) return Number(a.key === null) - Number(b.key === null);
    return descending ? compareKeys(b.key, a.key) : compareKeys(a.key, b.key);
  });
  return keyed.map(({ row }) => row);
}
