// What a query may mean. People type names, and paste whatever a compiler, a debugger or a page shows.

/**
 * @typedef {object} NameReading
 * @property {string} name Any part of a name.
 * @property {string[]} [scopes] Parts of its qualifier.
 * @property {string[]} [words] Parts of its qualifier or of its file's path.
 * @property {string} [parameters] All that follows the name.
 * @property {boolean} [isWhole] Whether a part of a name is not enough.
 * @property {string} [remark] Says that this is not quite what was asked for.
 */
/** @typedef {NameReading | { path: string, line?: string } | { symbol: string }} Reading */

const PASTED = {
  /** `a.c:12`, `a.c(12,3)`, `a.c#L12`, `"a.c", line 12`. */
  location: /(?<![^\s:"'`‘([])([^\s:"'`‘()[]+?)(?::(?:line )?|#L|(?<=\.[\w+]+)\((?=[\d,]+\))|"?,? line )0*(\d+)\b[\d:,)]*/gi,
  symbol: /(?<![\w?])(?:_?(_[ZR][\w$]+)|(\?[\w?$@<>-]+@[\w?$@<>-]*))/,
  /** `a.c:f` from llvm-cov, and `'a.c'::f` from gdb. */
  filePrefix: /^(?:[A-Z]:)?'?([^\s:;'()]+\.[\w+]{1,4})'?(?:::?|;)\s*/i,
  quoted: /(?<!\S)[‘`'"]([^’'"]+)[’'"](?!::)/g,
  /** What stands around a function's name in a backtrace or a list of symbols. */
  frame: /^(?:\* )?(?:frame )?#\d+:?\s+(?:0x\w+\s+)?(?:in\s+)?(?:\S+`)?|^.*?\b(?:at|by) 0x\w+: |^[\da-f]{8,16} \w |^[\w.-]+(?<!operator)!|^(?:non-)?virtual thunk to | ?\+ ?(?:0x\w+|\d+)\b|@@?[\w.]+$|\s(?:at|from)(?:\s+\S*[/.]\S*)?\s*$/g,
  hiddenScope: /(?:\(anonymous(?: namespace)?\)|\{anonymous\}|`anonymous[ -]namespace'|\b(?:__cxx11|__[12]|__ndk1|__Cr|_V2))::/g,
  lambda: /(?:\{lambda(?:\([^{}]*\))?(#\d+)\}|<lambda(?:\(.*?\)|_\w+)>|'lambda\d*'\(.*?\)|\$_\d+)(?:::operator ?\(\))?/g,
  /** An operator, or another name with brackets of its own. */
  bracketed: /\boperator(?:\s*(?:\(\)|\[\]|<=>|->\*?|<<=?|>>=?|&&|\|\||\+\+|--|[-+*/%^&|<>=!]=?|[~,])|\s+[^(<]+)|\(anonymous namespace\)$/g,
  clone: /\.(?:cold|part|isra|constprop|lto_priv|localalias|llvm|__uniq|_omp_fn|\d+)\b[\w.]*$/,
  type: /[*&]|\b(?:void|bool|char|short|int|long|unsigned|float|double|auto|const|static|inline|virtual|class|struct|union|namespace)\s/,
};

/**
 * Where the bracket at `start` is closed; the text's length if it never is.
 * @type {(text: string, start: number) => number}
 */
function closingBracket(text, start) {
  const [opens, closes] = [text[start], ")>]"["(<[".indexOf(text[start])]];
  let at = start;
  for (let depth = 0; at < text.length; at++) if ((depth += Number(text[at] === opens) - Number(text[at] === closes)) === 0) break;
  return at;
}

/**
 * Takes `T ns::Class<int>::f(int)::Local::g(char) const` apart: `T`; `ns`, `Class`, `f`, `Local`, `g`; and `(char) const`.
 * @param {string} declaration
 */
function splitDeclaration(declaration) {
  // An operator's signs would be taken for brackets, so it waits here.
  /** @type {string[]} */
  const operators = [];
  const text = declaration.replace(PASTED.hiddenScope, "").replace(PASTED.lambda, (_, number) => (number ? `{lambda${number}}` : "{lambda"))
    .replace(PASTED.bracketed, (name) => `\0${operators.push(name.trim().replace(/\s+(?=\W)/g, "")) - 1}`);
  let [plain, parameters] = ["", ""];
  let [argumentsStart, argumentsEnd] = [0, -1];
  for (let at = 0; at < text.length && !parameters; at++) {
    if (!"(<[".includes(text[at])) {
      plain += text[at];
      continue;
    }
    const end = closingBracket(text, at);
    const beforeScope = /^(?: const| volatile| &&?)*(?=::)/.exec(text.slice(end + 1, end + 24));
    if (text[at] === "(" && !beforeScope && !/(?:decltype|__attribute__|__declspec) ?$/.test(plain.slice(-16))) parameters = text.slice(argumentsEnd === at ? argumentsStart : at);
    if (text[at] === "<") [argumentsStart, argumentsEnd] = [at, end + 1];
    at = end + (beforeScope?.[0].length ?? 0);
  }
  const words = plain.replace(/(?<!:)[:;]\s*$/, "").trim().split(/[\s*&]+/);
  const parts = (words.pop() ?? "").split(/::?/).map((part) => part.replace(/\0(\d+)/, (_, at) => operators[at]));
  return { words: words.filter(Boolean), name: parts.pop() ?? "", scopes: parts.filter(Boolean), parameters, hasType: PASTED.type.test(plain) };
}

/** @type {(path: string) => string} */
function plainPath(path) {
  /** @type {string[]} */
  const kept = [];
  for (const part of path.replace(/^(?:file|[a-z]):/i, "").split(/[/\\]+/)) {
    if (part === "..") kept.pop();
    else if (part !== ".") kept.push(part);
  }
  return kept.join("/");
}

/** @type {(text: string) => NameReading[]} */
function nameReadings(text) {
  const [prefix = "", file] = PASTED.filePrefix.exec(text) ?? [];
  const { words, hasType, ...parts } = splitDeclaration(text.slice(prefix.length).replace(/^<(\w.*)>$/, "$1"));
  const named = { ...parts, name: parts.name.replace(PASTED.clone, "") };
  if (!named.name && !named.scopes.length) return file ? [{ name: file }] : [];
  if (file) return [{ ...named, words: [plainPath(file)] }, { ...named, isWhole: true, remark: `Not in ${file}.` }];
  // Other words narrow the search, unless they are a return type.
  if (words.length && (hasType || /\([^)]/.test(named.parameters))) return [named];
  const dotted = named.name.split(/[./\\]/);
  /** @type {NameReading[]} */
  const readings = [{ ...named, words: words.map(plainPath) }];
  if (dotted.length > 1) readings.push({ ...named, name: dotted.pop() ?? "", words: [...words, ...dotted] });
  if (words.length && (named.parameters || named.scopes.length)) readings.push(named);
  else if (words.length) readings.push({ name: words[0], words: [...words.slice(1), named.name].map(plainPath) });
  return readings;
}

/**
 * @param {string} query
 * @returns {Reading[]} The likeliest first.
 */
function queryReadings(query) {
  /** @type {Reading[]} */
  const readings = [{ name: query, isWhole: /[:/\\(]/.test(query) }];
  for (const [, path, line] of query.matchAll(PASTED.location)) readings.push({ path: plainPath(path), line });
  const symbol = PASTED.symbol.exec(query)?.slice(1).find(Boolean);
  if (symbol) return [...readings, { symbol }, ...symbolReadings(symbol)];
  // A page's heading ends in its kind.
  const rest = query.replace(PASTED.location, "").replace(PASTED.frame, "").replace(/ (?:class|namespace|scope|file|folder|component)$/, "").trim();
  const quoted = rest.includes("=0x") ? [] : Array.from(rest.replace(PASTED.hiddenScope, "").matchAll(PASTED.quoted), ([, text]) => text);
  for (const text of [...quoted.slice(0, 3), rest]) {
    if (/[/\\]/.test(text) && !/::|\boperator\b/.test(text)) readings.push({ path: plainPath(text.replace(/[:,]$/, "")) });
    readings.push(...nameReadings(text));
  }
  return readings;
}
