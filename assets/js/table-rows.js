// The rows of a table, and their order. A long table's rows arrive as markup, and only those that
// are shown become elements.

/** @typedef {[bigint, bigint] | string | null} SortKey An exact fraction, a text, or nothing to sort by. */

class TableRow {
  /**
   * @param {HTMLTableRowElement | string} source
   * @param {TableRow | undefined} previous
   */
  constructor(source, previous) {
    this.source = source;
    const classes = typeof source === "string" ? (/^<tr[^>]*? class="?([a-z ]+)/.exec(source)?.[1] ?? "") : source.className;
    this.isGroup = classes === "g";
    this.isFull = classes.startsWith("f");
    /** @type {TableRow | undefined} The heading above this row. */
    this.group = this.isGroup ? this : previous?.group;
    /** @type {string[] | undefined} */
    this.cachedCells = undefined;
    /** @type {string | undefined} */
    this.cachedText = undefined;
  }

  /** @returns {string[]} The text of each cell. */
  get cells() {
    const source = this.source;
    this.cachedCells ??= typeof source === "string"
      ? source.split(/<t[dh]\b[^>]*>/).slice(1).map(plainText)
      : Array.from(source.cells, (cell) => plainText(cell.innerHTML.replace(/<(summary|button|a class="s").*?<\/(summary|button|a)>/g, "")));
    return this.cachedCells;
  }

  /** @returns {string} What a filter looks in. */
  get text() {
    this.cachedText ??= `${this.group?.cells[0] ?? ""} ${this.cells.filter((cell, at) => at === 0 || /[a-z]/.test(cell)).join(" ")}`.toLowerCase();
    return this.cachedText;
  }

  /** @returns {HTMLTableRowElement} */
  get element() {
    if (typeof this.source === "string") {
      // This markup is the site's own, escaped when it was built.
      const body = element("tbody");
      body.innerHTML = this.source;
      this.source = body.rows[0];
      linkToSymbols(this.source);
    }
    return this.source;
  }
}

/**
 * @param {string} markup
 * @returns {string}
 */
function plainText(markup) {
  return markup.replace(/<[^>]*>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

/**
 * @param {Iterable<HTMLTableRowElement | string>} sources
 * @returns {TableRow[]}
 */
function tableRows(sources) {
  /** @type {TableRow[]} */
  const rows = [];
  for (const source of sources) rows.push(new TableRow(source, rows.at(-1)));
  return rows;
}

/**
 * Reads `1,643/2,215`, `19,331,078,621` or `−0.3`. Counts pass 2^53, so they are never floats.
 * @param {string} text
 * @returns {SortKey}
 */
function numberKey(text) {
  const plain = text.replaceAll(",", "");
  const fraction = /(\d+)\/(\d+)/.exec(plain);
  if (fraction) return [BigInt(fraction[1]), BigInt(fraction[2])];
  const number = /(−?)(\d+)(?:\.(\d))?/.exec(plain);
  return number && [BigInt((number[1] ? "-" : "") + number[2] + (number[3] ?? "0")), 10n];
}

const textOrder = new Intl.Collator("en", { numeric: true });

/**
 * @param {NonNullable<SortKey>} a
 * @param {NonNullable<SortKey>} b
 * @returns {number}
 */
function compareKeys(a, b) {
  if (typeof a === "string" || typeof b === "string") return textOrder.compare(String(a), String(b));
  // Between equal rates, the larger thing is the further from the middle: 0/90 before 0/2, and 2/2 before 90/90.
  const difference = a[0] * b[1] - b[0] * a[1] || (a[0] * 2n < a[1] ? b[1] - a[1] : a[1] - b[1]);
  return Math.sign(Number(difference));
}

/**
 * Rows with nothing to sort by come last in both directions.
 * @param {TableRow[]} rows
 * @param {number} column
 * @param {boolean} isText
 * @param {boolean} descending
 * @returns {TableRow[]}
 */
function sortedRows(rows, column, isText, descending) {
  const keyed = rows.map((row) => ({ row, key: isText ? row.cells[column] : numberKey(row.cells[column]) }));
  keyed.sort((a, b) => {
    if (a.key === null || b.key === null) return Number(a.key === null) - Number(b.key === null);
    return descending ? compareKeys(b.key, a.key) : compareKeys(a.key, b.key);
  });
  return keyed.map(({ row }) => row);
}
