// Finds a pasted mangled name.

/**
 * As in `src/site/search/symbols.rs`.
 * @param {string} symbol
 */
function symbolHash(symbol) {
  const bytes = new DataView(new TextEncoder().encode(symbol).buffer);
  let hash = 0;
  for (let at = 0; at < bytes.byteLength;) {
    const isWord = at + 4 <= bytes.byteLength;
    hash = Math.imul(hash ^ (isWord ? bytes.getUint32(at, true) : bytes.getUint8(at)), 0x9e3779b1);
    hash = (hash << 13 | hash >>> 19) >>> 0;
    at += isWord ? 4 : 1;
  }
  return hash;
}

/** @type {(index: SearchIndex, symbol: string) => Promise<number[]>} */
async function symbolEntries(index, symbol) {
  if (!index.head.symbols.length) return [];
  // A constructor or destructor has several symbols, of which a report may have any.
  const variants = Array.from(symbol.matchAll(/(?<=CI?|D)[0-5](?=[EIBN\d])/g)).slice(0, 3)
    .flatMap(({ index: at }) => Array.from("210", (digit) => symbol.slice(0, at) + digit + symbol.slice(at + 1)));
  for (const hash of [symbol, ...variants].map(symbolHash)) {
    /** @type {string[]} */
    const shard = await loadShard(index.head, "symbols", hash % index.head.symbols.length);
    const [hashes, entries] = shard.map((text) => readNumbers(text));
    // Two symbols may share a hash, but a symbol spells out its function's name, unless that is one of std's.
    const fits = (/** @type {number} */ entry) => /^_ZNK?S/.test(symbol) || symbol.includes(/^~?(\w+)$/.exec(nameOfEntry(index, entry))?.[1] ?? "");
    const found = entries.filter((entry, at) => hashes[at] === hash && fits(entry));
    if (found.length) return [...new Set(found)];
  }
  return [];
}

/**
 * The scopes and the name in an Itanium symbol; none for an operator, or where this is too simple.
 * @type {(symbol: string) => string[]}
 */
function itaniumParts(symbol) {
  const [start, nested] = /^_Z(?:T[hv](?:n?\d+_)+)?(N[rVKRO]*)?(?:St)?L?/.exec(symbol) ?? [""];
  // A name's length, a literal, a reference or an array's bound, a constructor or destructor, or any one letter.
  const token = /(B?)(\d+)|L[a-z]n?\d+E|[STA][\dA-Z]*_|[CD]\d|./y;
  const parts = [];
  token.lastIndex = start.length;
  for (let depth = 0, found; (found = token.exec(symbol));) {
    const [text, isTag, length] = found;
    if (length) {
      const name = symbol.slice(token.lastIndex, (token.lastIndex += Number(length)));
      if (!depth && !isTag && !name.startsWith("_GLOBAL__N")) parts.push(name);
      if (!nested) return parts;
    } else if (depth || text === "I") depth += /^[INXJFL]$/.test(text) ? 1 : -Number(text === "E");
    else if (/^[CD]\d/.test(text)) return [...parts, (text[0] === "D" ? "~" : "") + parts.at(-1)];
    else if (text !== "L") return text === "E" ? parts : [];
  }
  return [];
}

/**
 * For a symbol that no report has: another instantiation's, or one of a report with demangled names.
 * @type {(symbol: string) => NameReading[]}
 */
function symbolReadings(symbol) {
  const scopes = symbol.startsWith("?") ? symbol.slice(1).split("@@")[0].split("@").reverse() : itaniumParts(symbol);
  const name = scopes.pop();
  return name ? [{ name, scopes, isWhole: true, remark: "No report has that symbol, so this goes by its name." }] : [];
}
