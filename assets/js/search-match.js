// Finds the entries that a query means, best first, and loads as few of them as it can.

/** @typedef {{ entries: number[], line?: string, remark?: string }} Matches */

/** How well a text fits. */
const FIT = { none: 0, part: 1, exact: 2, sameCase: 3 };
/** Choosing an overload needs the signatures, so only so many are compared. */
const MOST_OVERLOADS = 1000;
/** Each term costs a pass over all qualifiers, and a paste may have thousands. */
const MOST_TERMS = 8;

/**
 * The names that hold `term`: equal ones, then by prefix, then at the start of a word, then anywhere.
 * @type {(index: SearchIndex, term: string) => number[][]}
 */
function matchingNames({ names, lowerNames }, term) {
  /** @type {number[][]} */
  const ranks = [[], [], [], []];
  lowerNames.forEach((lower, at) => {
    const start = lower ? lower.indexOf(term) : -1;
    if (start === 0) ranks[lower.length === term.length ? 0 : 1].push(at);
    else if (start > 0) ranks[/[^A-Za-z].|.[A-Z]/.test(names[at].slice(start - 1, start + 1)) ? 2 : 3].push(at);
  });
  // A shorter name is a closer match, but among thousands the alphabet serves as well and keeps to few shards.
  return ranks.map((rank) => (rank.length < 300 ? rank.sort((a, b) => names[a].length - names[b].length) : rank));
}

/**
 * How well each text holds a term: exactly, if as a whole word.
 * @type {(texts: string[], term: string) => number[]}
 */
function termFits(texts, term) {
  return texts.map((text) => {
    const at = text.indexOf(term);
    if (at < 0) return term.endsWith(`/${text}`) ? FIT.exact : FIT.none;
    return /\w/.test((text[at - 1] ?? "") + (text[at + term.length] ?? "")) ? FIT.part : FIT.exact;
  });
}

/** @type {(index: SearchIndex, term: string) => Uint8Array} */
function qualifierFits({ qualifiers: { parents, endings, lowerTexts } }, term) {
  const [ofTexts, fits] = [termFits(lowerTexts, term), new Uint8Array(parents.length)];
  // A parent comes before its children.
  for (let at = 1; at < fits.length; at++) fits[at] = Math.max(ofTexts[endings[at]], fits[parents[at]]);
  return fits;
}

/**
 * What is left of a qualifier that ends in `ending`, such as `ns::Class::`: 0 for nothing, and -1 if it ends otherwise.
 * @type {(index: SearchIndex, texts: string[], qualifier: number, ending: string) => number}
 */
function qualifierBefore({ qualifiers: { parents, endings } }, texts, qualifier, ending) {
  for (let at = qualifier; at > 0; at = parents[at]) {
    const text = texts[endings[at]];
    if (!text || text === "(anonymous namespace)::") continue;
    if (!ending || text.endsWith(`::${ending}`)) return at;
    if (!ending.endsWith(text)) return -1;
    ending = ending.slice(0, -text.length);
    if (ending && !ending.endsWith("::")) return -1;
  }
  return ending ? -1 : 0;
}

/**
 * @param {SearchIndex} index
 * @param {NameReading} reading
 * @returns {number[][]} Groups of equally good entries: by the name's fit, then the qualifier's, then by case.
 */
function nameMatches(index, { name, scopes = [], words = [], isWhole }) {
  const ranks = matchingNames(index, name.toLowerCase()).slice(0, isWhole ? 1 : undefined);
  if (ranks.every((rank) => !rank.length)) return [];
  const ending = scopes.map((scope) => `${scope}::`).join("");
  const lowerEnding = ending.toLowerCase();
  const ofScopes = scopes.slice(-MOST_TERMS).map((scope) => qualifierFits(index, scope.toLowerCase()));
  const ofWords = words.slice(-MOST_TERMS).map((word) => word.toLowerCase()).map((word) => [qualifierFits(index, word), [FIT.none, ...termFits(index.lowerPaths, word)]]);
  const fitOf = (/** @type {number} */ entry) => {
    const qualifier = index.qualifierOf[entry];
    let fit = FIT.exact;
    for (const fits of ofScopes) if (!fits[qualifier]) return FIT.none;
    for (const [inQualifier, inFile] of ofWords) fit = Math.min(fit, Math.max(inQualifier[qualifier], inFile[index.fileOf[entry]]));
    if (fit < FIT.exact) return fit;
    if (!ending || qualifierBefore(index, index.qualifiers.texts, qualifier, ending) >= 0) return FIT.sameCase;
    return qualifierBefore(index, index.qualifiers.lowerTexts, qualifier, lowerEnding) >= 0 ? FIT.exact : FIT.part;
  };
  return ranks.flatMap((names, rank) => {
    /** @type {number[][]} */
    const groups = [[], [], [], [], [], [], []];
    // Those who type a part of a name in lower case mean no case.
    const meansCase = rank === 0 || name !== name.toLowerCase();
    for (const at of names) {
      const caseDiffers = meansCase && !index.names[at].includes(name);
      for (let entry = index.firsts[at]; entry < index.firsts[at + 1]; entry++) {
        const fit = fitOf(entry);
        if (fit === FIT.none) continue;
        const group = fit === FIT.part ? 5 + Number(caseDiffers) : 1 + 2 * Number(caseDiffers) + FIT.sameCase - fit;
        const isAll = rank === 0 && group === 1 && qualifierBefore(index, index.qualifiers.texts, index.qualifierOf[entry], ending) === 0;
        groups[isAll ? 0 : group].push(entry);
      }
    }
    // A whole qualified name leads its group.
    return [groups[0].concat(groups[1]), ...groups.slice(2)].filter((group) => group.length);
  });
}

/**
 * Files and folders, by how much of their path's end is the typed one's: that may start anywhere, on any machine.
 * @type {(index: SearchIndex, path: string, line?: string) => Matches}
 */
function pathMatches({ paths, lowerPaths, pathEntries, pages }, path, line) {
  const lower = path.toLowerCase();
  const split = (/** @type {string} */ text) => text.split("/").filter(Boolean).reverse();
  const typed = split(lower);
  const found = (line ? lowerPaths.slice(0, pages.length) : lowerPaths).flatMap((own, at) => {
    if (!own.includes(typed[0])) return [];
    const parts = split(own);
    const differs = parts.findIndex((part, depth) => part !== typed[depth]);
    const shared = lower.endsWith("/") && at < pages.length ? 0 : differs < 0 ? parts.length : differs;
    const fit = shared === Math.min(parts.length, typed.length) ? FIT.exact : own.includes(lower) ? FIT.part : FIT.none;
    const sameCase = split(paths[at]).slice(0, shared).join() === split(path).slice(0, shared).join();
    return fit || shared ? [{ at, fit, keys: [fit, shared, Number(sameCase), -parts.length] }] : [];
  });
  found.sort((a, b) => b.keys.map((key, at) => key - a.keys[at]).find(Boolean) ?? 0);
  const best = found[0]?.fit;
  const entries = found.filter(({ fit }) => fit || !best).map(({ at }) => pathEntries[at]);
  return { entries, line, remark: best ? "" : "No path ends so, but the name is the same." };
}

/** @type {(index: SearchIndex, reading: Reading) => Promise<Matches>} */
async function readingMatches(index, reading) {
  if ("symbol" in reading) return { entries: await symbolEntries(index, reading.symbol) };
  if ("path" in reading) return pathMatches(index, reading.path, reading.line);
  const [best = [], ...others] = nameMatches(index, reading);
  const { parameters, remark } = reading;
  if (parameters && best.length > 1) {
    const measure = async (/** @type {number} */ entry) => [entry, signatureDistance(parameters, (await loadResult(index, entry)).signature)];
    const measured = await Promise.all(best.slice(0, MOST_OVERLOADS).map(measure));
    measured.sort((a, b) => a[1] - b[1]).forEach(([entry], at) => (best[at] = entry));
  }
  return { entries: best.concat(...others), remark };
}

/** @type {(index: SearchIndex, query: string) => Promise<Matches>} */
async function findMatches(index, query) {
  for (const reading of queryReadings(query)) {
    const matches = await readingMatches(index, reading);
    if (matches.entries.length) return matches;
  }
  return { entries: [] };
}
