// Looks names up in the index that `src/site/search.rs` writes.

/** @typedef {{ files: string[], nameShards: number, symbolShards: number, entriesPerShard: number }} IndexHead */
/** @typedef {IndexHead & { names: string[], lower: string[], firsts: number[] }} SearchIndex `firsts` has each name's first entry, and then the end. */
/** @typedef {{ kind: string, qualifier: string, name: string, signature: string, url: string, coverage: string, level: string }} SearchResult */

const MOST_RESULTS = 50;
/** How many shards of entries are asked for at once. */
const SHARDS_AT_ONCE = 8;

/** @type {Promise<SearchIndex> | undefined} */
let searchIndexLoad;

/** @returns {Promise<SearchIndex>} */
function loadSearchIndex() {
  searchIndexLoad ??= (async () => {
    /** @type {IndexHead} */
    const head = await loadData("search/index.js");
    /** @type {[string[], number[]][]} */
    const shards = await Promise.all(Array.from({ length: head.nameShards }, (_, shard) => loadData(`search/names-${shard}.js`)));
    const names = shards.flatMap(([shardNames]) => shardNames);
    const firsts = [0];
    for (const [, counts] of shards) for (const count of counts) firsts.push(firsts[firsts.length - 1] + count);
    return { ...head, names, lower: names.map((name) => name.toLowerCase()), firsts };
  })();
  searchIndexLoad.catch(() => (searchIndexLoad = undefined));
  return searchIndexLoad;
}

/**
 * The names that hold `term`: equal ones, then by prefix, then at the start of a word, then anywhere.
 * @param {SearchIndex} index
 * @param {string} term In lower case.
 * @returns {number[]}
 */
function matchingNames(index, term) {
  /** @type {number[][]} */
  const ranks = [[], [], [], []];
  index.lower.forEach((lower, at) => {
    const start = lower.indexOf(term);
    if (start === 0) ranks[lower.length === term.length ? 0 : 1].push(at);
    else if (start > 0) ranks[/[^A-Za-z].|.[A-Z]/.test(index.names[at].slice(start - 1, start + 1)) ? 2 : 3].push(at);
  });
  // A shorter name is a closer match, but among thousands the alphabet serves as well and keeps to few shards.
  return ranks.flatMap((rank) => (rank.length < 300 ? rank.sort((a, b) => index.names[a].length - index.names[b].length) : rank));
}

/**
 * @param {SearchIndex} index
 * @param {number} name
 * @param {string} entry
 * @returns {SearchResult}
 */
function searchResult(index, name, entry) {
  const [kind, page, anchor, state, level, signature, ...qualifier] = entry.split("|");
  const url = (index.files[Number(page)] ?? page) + (anchor && `#${anchor}`);
  const coverage = { n: "never ran", p: "partly ran", r: "ran" }[state] ?? `${(Number(state) / 10).toFixed(1)}%`;
  return { kind, qualifier: qualifier.join("|"), name: index.names[name], signature, url, coverage, level };
}

/**
 * Loads the given entries' shards a few at a time, until enough entries are accepted.
 * @param {SearchIndex} index
 * @param {Iterable<[number, number]>} wanted Each a name and one of its entries.
 * @param {(result: SearchResult) => boolean} accepts
 * @param {(results: SearchResult[]) => boolean} report Gets the results so far, and says whether to go on.
 * @returns {Promise<SearchResult[]>}
 */
async function collectResults(index, wanted, accepts, report) {
  /** @type {SearchResult[]} */
  const results = [];
  /** @type {Map<number, Promise<string[]>>} */
  const shards = new Map();
  /** @type {[number, number][]} */
  let batch = [];
  const settle = async () => {
    const loaded = new Map(await Promise.all(Array.from(shards, async ([shard, load]) => /** @type {const} */ ([shard, await load]))));
    for (const [name, at] of batch) {
      const entry = loaded.get(Math.floor(at / index.entriesPerShard))?.[at % index.entriesPerShard];
      const result = entry && results.length < MOST_RESULTS && searchResult(index, name, entry);
      if (result && accepts(result)) results.push(result);
    }
    batch = [];
    shards.clear();
  };
  // The first batch is just enough for a full list, which is all that an unqualified name needs.
  let batchSize = MOST_RESULTS;
  for (const pair of wanted) {
    const shard = Math.floor(pair[1] / index.entriesPerShard);
    if (batch.length >= batchSize || (!shards.has(shard) && shards.size === SHARDS_AT_ONCE)) {
      await settle();
      if (results.length === MOST_RESULTS || !report(results)) return results;
      batchSize = Infinity;
    }
    if (!shards.has(shard)) shards.set(shard, loadData(`search/entries-${shard}.js`));
    batch.push(pair);
  }
  await settle();
  return results;
}

/**
 * The entries of a pasted mangled name.
 * @param {SearchIndex} index
 * @param {string} symbol
 * @returns {Promise<[number, number][]>}
 */
async function symbolEntries(index, symbol) {
  const bytes = new DataView(new TextEncoder().encode(symbol).buffer);
  let hash = 0;
  for (let at = 0; at < bytes.byteLength;) {
    const isWord = at + 4 <= bytes.byteLength;
    hash = Math.imul(hash ^ (isWord ? bytes.getUint32(at, true) : bytes.getUint8(at)), 0x9e3779b1);
    hash = (hash << 13 | hash >>> 19) >>> 0;
    at += isWord ? 4 : 1;
  }
  /** @type {number[]} */
  const pairs = index.symbolShards ? await loadData(`search/symbols-${hash % index.symbolShards}.js`) : [];
  const entries = new Set(pairs.filter((_, at) => at % 2 === 1 && pairs[at - 1] === hash));
  return Array.from(entries, (entry) => [index.firsts.findIndex((first) => first > entry) - 1, entry]);
}

/**
 * Splits `ns::Class<int>::method(int) const`, or a path, into lower-case terms; the last is the name.
 * @param {string} query
 * @returns {string[]}
 */
function searchTerms(query) {
  const [, before, operator] = /^(.*?)(\boperator\b(?:\(\))?[^(]*)?(?:\(.*)?$/.exec(query.toLowerCase().replaceAll("(anonymous namespace)", "")) ?? [];
  let plain = before ?? "";
  while (/<[^<>]*>/.test(plain)) plain = plain.replace(/<[^<>]*>/g, "");
  const terms = [...plain.replace(/\[abi:\w+\]/g, "").split(/[:/\\\s]+/), operator?.trim() ?? ""].filter(Boolean);
  return terms.length ? terms : [query.toLowerCase()];
}

/**
 * @param {string} query
 * @param {(results: SearchResult[]) => boolean} report See `collectResults`.
 * @returns {Promise<SearchResult[]>}
 */
async function search(query, report) {
  const index = await loadSearchIndex();
  const mangled = /(?:^|[:;])((?:__?[ZR]|\?)[^\s:;]+)$/.exec(query);
  const bySymbol = mangled ? await symbolEntries(index, mangled[1]) : [];
  if (bySymbol.length) return collectResults(index, bySymbol, () => true, report);

  const byTerms = (/** @type {string[]} */ terms) => {
    const qualifiers = terms.slice(0, -1);
    function* entries() {
      for (const name of matchingNames(index, terms[terms.length - 1])) {
        for (let at = index.firsts[name]; at < index.firsts[name + 1]; at++) yield /** @type {[number, number]} */ ([name, at]);
      }
    }
    return collectResults(index, entries(), (result) => qualifiers.every((term) => result.qualifier.toLowerCase().includes(term)), report);
  };
  // A dot is part of a file's name, but in `Class.method` it separates. A pasted declaration starts with a type.
  const terms = searchTerms(query);
  const readings = [terms, terms.flatMap((term) => term.split(".")).filter(Boolean), searchTerms(query.replace(/^[^(]*\s(?=[\w:]+[<(])/, ""))];
  for (const reading of new Set(readings.map((words) => words.join("\n")))) {
    const results = await byTerms(reading.split("\n"));
    if (results.length || !report(results)) return results;
  }
  return [];
}
