// Loads the index that `src/site/search/` writes.

/** @typedef {{ qualifiers: string, paths: string, names: string[], entries: string[], symbols: string[], entriesPerShard: number }} IndexHead */
/** @typedef {Awaited<ReturnType<typeof readSearchIndex>>} SearchIndex */
/** @typedef {Record<"kind" | "qualifier" | "name" | "signature" | "place" | "url" | "coverage" | "level", string>} SearchResult */

/** The words and the level of an entry without a rate. */
const SEARCH_STATES = { n: ["never ran", "lo"], p: ["partly ran", "mid"], r: ["ran", "hi"], u: ["no data", ""] };

/** @type {SearchIndex | undefined} */
let lastSearchIndex;
/** @type {Promise<SearchIndex> | undefined} */
let searchIndexLoad;

/**
 * Reads lists that `src/site/search/numbers.rs` wrote, as one.
 * @param {...string} texts
 */
function readNumbers(...texts) {
  const [LAST, MORE] = ["#".charCodeAt(0), "]".charCodeAt(0)];
  const numbers = new Uint32Array(texts.reduce((sum, text) => sum + text.length, 0));
  let count = 0;
  for (const text of texts) {
    const codes = new TextEncoder().encode(text);
    for (let at = 0, number = 0; at < codes.length; at++) {
      let bits = 0;
      let weight = 1;
      for (; codes[at] >= MORE; at++, weight *= 32) bits += (codes[at] - MORE) * weight;
      bits += (codes[at] - LAST) * weight;
      numbers[count++] = number += bits & 1 ? -(bits + 1) / 2 : bits / 2;
    }
  }
  return numbers.subarray(0, count);
}

/** @type {(head: IndexHead, list: "names" | "entries" | "symbols", shard: number) => Promise<any>} */
const loadShard = (head, list, shard) => loadData(`search/${list}-${shard}-${head[list][shard]}.js`);

/** @param {IndexHead} head */
async function readSearchIndex(head) {
  /** @type {[{ parents: string, endings: string, texts: string[] }, { paths: string[], entries: string, pages: string[], lengths: string, others: [string, string, string][] }, [string[], string, string, string][]]} */
  const [tree, { paths, entries, pages, lengths, others }, shards] = await Promise.all([
    loadData(`search/qualifiers-${head.qualifiers}.js`),
    loadData(`search/paths-${head.paths}.js`),
    Promise.all(head.names.map((_, shard) => loadShard(head, "names", shard))),
  ]);
  const lower = (/** @type {string[]} */ texts) => texts.map((text) => text.toLowerCase());
  const column = (/** @type {1 | 2 | 3} */ at) => readNumbers(...shards.map((shard) => shard[at]));
  const names = shards.flatMap(([own]) => own);
  // Each name's first entry, and then the end.
  const firsts = [0];
  for (const count of column(1)) firsts.push(firsts[firsts.length - 1] + count);
  return {
    head, names, firsts, paths, pages, others,
    lowerNames: lower(names),
    lowerPaths: lower(paths),
    lengths: readNumbers(lengths),
    pathEntries: readNumbers(entries),
    qualifiers: { parents: readNumbers(tree.parents), endings: readNumbers(tree.endings), texts: tree.texts, lowerTexts: lower(tree.texts) },
    qualifierOf: column(2),
    /** Counted from 1; 0 for an entry in no one file. */
    fileOf: column(3),
  };
}

/** The index of the build that is there now. Only its head has a fixed name, so only that must not come from a cache. */
function loadSearchIndex() {
  searchIndexLoad ??= loadData(`search/index.js?${Date.now()}`)
    .then(async (head) => (lastSearchIndex = lastSearchIndex && JSON.stringify(head) === JSON.stringify(lastSearchIndex.head) ? lastSearchIndex : await readSearchIndex(head)))
    .finally(() => (searchIndexLoad = undefined));
  return searchIndexLoad;
}

/** @type {(index: SearchIndex, entry: number) => string} */
function nameOfEntry({ names, firsts }, entry) {
  let [low, high] = [0, names.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (firsts[middle] <= entry) low = middle;
    else high = middle;
  }
  return names[low];
}

/**
 * @param {number} tenths
 * @param {string} [mark] `~` for an estimate, or the metric if that is not lines.
 */
function markedRate(tenths, mark) {
  const rate = `${(tenths / 10).toFixed(1)}%`;
  return mark === "~" ? `~${rate}` : mark ? `${rate} of ${mark}` : rate;
}

/**
 * @param {SearchIndex} index
 * @param {number} entry
 * @param {string} [line] Where a file is to open.
 * @returns {Promise<SearchResult>}
 */
async function loadResult(index, entry, line) {
  const { head, qualifiers, qualifierOf } = index;
  const shard = await loadShard(head, "entries", Math.floor(entry / head.entriesPerShard));
  /** @type {[keyof typeof SEARCH_STATES | [number, string, string?], string, string, string?]} */
  const [figure, link, signature, kind = ""] = shard[entry % head.entriesPerShard];
  const [coverage, level] = typeof figure === "string" ? SEARCH_STATES[figure] : [markedRate(figure[0], figure[2]), figure[1]];
  let qualifier = "";
  for (let at = qualifierOf[entry]; at > 0; at = qualifiers.parents[at]) qualifier = qualifiers.texts[qualifiers.endings[at]] + qualifier;
  const [path = "", page] = [index.paths, index.pages].map((list) => list[index.fileOf[entry] - 1]);
  const result = { kind, qualifier, name: nameOfEntry(index, entry), signature, place: path, url: link, coverage, level };
  if (kind === "folder") return { ...result, signature: "/" };
  if (kind === "file" && !line) return { ...result, place: "", url: page };
  if (kind === "file") {
    const length = index.lengths[index.fileOf[entry] - 1];
    if (!length || Number(line) <= length) return { ...result, place: "", signature: `:${line}`, url: `${page}#L${line}` };
    const place = `This file ends at line ${grouped(length)}, so it has no line ${grouped(Number(line))}.`;
    return { ...result, place, signature: `:${length}`, url: `${page}#L${length}` };
  }
  return kind ? result : { ...result, place: link.startsWith("L") ? `${path}:${link.slice(1)}` : path, url: `${page}#${link}` };
}
