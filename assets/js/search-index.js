// Looks names up in the index that `src/site/search/` writes.

/** @typedef {{ files: string[], nameShards: number, symbolShards: number, entriesPerShard: number }} IndexHead */
/** @typedef {{ parents: Uint32Array, endings: Uint32Array, texts: string[] }} Qualifiers */
/**
 * @typedef {object} SearchIndex
 * @property {IndexHead} head
 * @property {string[]} names
 * @property {string[]} lower The names in lower case.
 * @property {number[]} firsts Each name's first entry, and then the end.
 * @property {Qualifiers} qualifiers
 * @property {Uint32Array} qualifierOf Each entry's qualifier.
 */
/** @typedef {{ kind: string, qualifier: string, name: string, signature: string, url: string, coverage: string, level: string }} SearchResult */

const MOST_RESULTS = 50;
/** The results in this many shards are shown while the rest load. */
const FIRST_SHARDS = 3;

/** @type {Promise<SearchIndex> | undefined} */
let searchIndexLoad;

/**
 * Reads a list that `src/site/search/numbers.rs` wrote.
 * @param {string} text
 * @returns {Uint32Array}
 */
function readNumbers(text) {
  const [LAST, MORE] = ["#".charCodeAt(0), "]".charCodeAt(0)];
  const codes = new TextEncoder().encode(text);
  const numbers = new Uint32Array(codes.length);
  let count = 0;
  for (let at = 0, number = 0; at < codes.length; at++) {
    let bits = 0;
    let weight = 1;
    for (; codes[at] >= MORE; at++, weight *= 32) bits += (codes[at] - MORE) * weight;
    bits += (codes[at] - LAST) * weight;
    numbers[count++] = number += bits & 1 ? -(bits + 1) / 2 : bits / 2;
  }
  return numbers.subarray(0, count);
}

/** @returns {Promise<SearchIndex>} */
async function readSearchIndex() {
  /** @type {(shard: number) => Promise<[string[], string, string]>} */
  const loadNames = (shard) => loadData(`search/names-${shard}.js`);
  /** @type {[IndexHead, { parents: string, endings: string, texts: string[] }, unknown]} */
  const [head, tree] = await Promise.all([loadData("search/index.js"), loadData("search/qualifiers.js"), loadNames(0)]);
  const shards = await Promise.all(Array.from({ length: head.nameShards }, (_, shard) => loadNames(shard)));
  const names = shards.flatMap(([shardNames]) => shardNames);
  const firsts = [0];
  for (const [, counts] of shards) for (const count of readNumbers(counts)) firsts.push(firsts[firsts.length - 1] + count);
  const qualifierOf = new Uint32Array(firsts[names.length]);
  let filled = 0;
  for (const own of shards.map((shard) => readNumbers(shard[2]))) {
    qualifierOf.set(own, filled);
    filled += own.length;
  }
  const qualifiers = { parents: readNumbers(tree.parents), endings: readNumbers(tree.endings), texts: tree.texts };
  return { head, names, lower: names.map((name) => name.toLowerCase()), firsts, qualifiers, qualifierOf };
}

/** @returns {Promise<SearchIndex>} */
function loadSearchIndex() {
  searchIndexLoad ??= readSearchIndex();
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
 * @param {Qualifiers} qualifiers
 * @param {string[]} terms In lower case.
 * @returns {(qualifier: number) => boolean} Whether a qualifier holds all the terms.
 */
function qualifierTest({ parents, endings, texts }, terms) {
  const lower = terms.length ? texts.map((text) => text.toLowerCase()) : [];
  const holders = terms.map((term) => {
    const inText = lower.map((text) => text.includes(term));
    const holds = new Uint8Array(parents.length);
    // A parent comes before its children.
    for (let at = 0; at < holds.length; at++) holds[at] = inText[endings[at]] ? 1 : holds[parents[at]];
    return holds;
  });
  return (qualifier) => holders.every((holds) => holds[qualifier]);
}

/**
 * @param {SearchIndex} index
 * @param {string[]} terms The last is a part of the name, and the others of its qualifier.
 * @returns {[number, number][]} The best matches, each a name and one of its entries.
 */
function matchingEntries(index, terms) {
  const fits = qualifierTest(index.qualifiers, terms.slice(0, -1));
  /** @type {[number, number][]} */
  const found = [];
  for (const name of matchingNames(index, terms[terms.length - 1])) {
    for (let entry = index.firsts[name]; entry < index.firsts[name + 1]; entry++) {
      if (fits(index.qualifierOf[entry]) && found.push([name, entry]) === MOST_RESULTS) return found;
    }
  }
  return found;
}

/**
 * @param {SearchIndex} index
 * @param {[number, number]} match A name and one of its entries.
 * @returns {Promise<SearchResult>}
 */
async function loadResult({ head, names, qualifiers, qualifierOf }, [name, entry]) {
  /** @type {string[]} */
  const shard = await loadData(`search/entries-${Math.floor(entry / head.entriesPerShard)}.js`);
  const [kind, page, anchor, state, level, ...signature] = shard[entry % head.entriesPerShard].split("|");
  const url = (head.files[Number(page)] ?? page) + (anchor && `#${anchor}`);
  const coverage = { n: "never ran", p: "partly ran", r: "ran" }[state] ?? `${(Number(state) / 10).toFixed(1)}%`;
  let qualifier = "";
  for (let at = qualifierOf[entry]; at > 0; at = qualifiers.parents[at]) qualifier = qualifiers.texts[qualifiers.endings[at]] + qualifier;
  return { kind, qualifier, name: names[name], signature: signature.join("|"), url, coverage, level };
}

/**
 * @param {SearchIndex} index
 * @param {[number, number][]} matches
 * @param {(results: SearchResult[]) => boolean} report Gets the first results early, and says whether the rest are still wanted.
 * @returns {Promise<SearchResult[]>}
 */
async function loadResults(index, matches, report) {
  const load = (/** @type {number} */ count) => Promise.all(matches.slice(0, count).map((match) => loadResult(index, match)));
  const shards = new Set();
  const early = matches.findIndex(([, entry]) => shards.add(Math.floor(entry / index.head.entriesPerShard)).size > FIRST_SHARDS);
  return early < 0 || report(await load(early)) ? load(MOST_RESULTS) : [];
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
  /** @type {string[]} */
  const shard = index.head.symbolShards ? await loadData(`search/symbols-${hash % index.head.symbolShards}.js`) : ["", ""];
  const [hashes, ofHashes] = shard.map(readNumbers);
  const entries = new Set(ofHashes.filter((_, at) => hashes[at] === hash));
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
 * @param {(results: SearchResult[]) => boolean} report See `loadResults`.
 * @returns {Promise<SearchResult[]>}
 */
async function search(query, report) {
  const index = await loadSearchIndex();
  const mangled = /(?:^|[:;])((?:__?[ZR]|\?)[^\s:;]+)$/.exec(query);
  const bySymbol = mangled ? await symbolEntries(index, mangled[1]) : [];
  if (bySymbol.length) return loadResults(index, bySymbol, report);

  // A dot is part of a file's name, but in `Class.method` it separates. A pasted declaration starts with a type.
  const terms = searchTerms(query);
  const readings = [terms, terms.flatMap((term) => term.split(".")).filter(Boolean), searchTerms(query.replace(/^[^(]*\s(?=[\w:]+[<(])/, ""))];
  for (const reading of new Set(readings.map((words) => words.join("\n")))) {
    const matches = matchingEntries(index, reading.split("\n"));
    if (matches.length) return loadResults(index, matches, report);
  }
  return [];
}
