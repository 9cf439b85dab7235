// Tells which overload some typed parameters mean, however their types are spelled.

/** @type {Record<string, string>} */
const TYPE_ALIASES = {
  size_t: "unsigned long", uint64_t: "unsigned long", int64_t: "long", uint32_t: "unsigned", int32_t: "int",
  uint16_t: "unsigned short", int16_t: "short", uint8_t: "unsigned char",
};

/**
 * A parameter's words and signs, as the site spells them. Their order means nothing, since `const T&` is `T const&`.
 * @type {(parameter: string) => string[]}
 */
function typeTokens(parameter) {
  const plain = parameter
    .replace(/=.*|\b\w+::|\b(?:class|struct|enum) /g, "")
    .replace(/\bbasic_(\w+)<(?:char|(w)char_t)\b(?:[^<>]|<[^<>]*>)*>/g, "$2$1 ")
    .replace(/\b(?:allocator|default_delete|less)<(?:[^<>]|<[^<>]*>)*>/g, "")
    .replace(/\w+/g, (word) => (Object.hasOwn(TYPE_ALIASES, word) ? TYPE_ALIASES[word] : word))
    .replace(/\b(long|short|unsigned) int\b/g, "$1");
  return plain.match(/\w+|&&|[*&…]/g) ?? [];
}

/** @param {string} signature */
function parameterList(signature) {
  const start = signature.indexOf("(", signature.startsWith("<") ? closingBracket(signature, 0) : 0);
  if (start < 0) return undefined;
  const end = closingBracket(signature, start);
  const texts = [""];
  for (let at = start + 1, next; at < end; at = next) {
    next = "(<[".includes(signature[at]) ? closingBracket(signature, at) + 1 : at + 1;
    if (signature[at] === ",") texts.push("");
    else texts[texts.length - 1] += signature.slice(at, next);
  }
  const list = texts.filter((text) => !/^\s*(?:void\s*|this=.*)?$/.test(text)).map(typeTokens);
  return { list, isClosed: end < signature.length, isConst: /^\) ?const\b/.test(signature.slice(end)) };
}

/**
 * How far a signature is from the typed one; 0 if they agree.
 * @type {(typed: string, signature: string) => number}
 */
function signatureDistance(typed, signature) {
  const [asked, own] = [typed, signature].map(parameterList);
  if (!asked || !own) return Number.MAX_SAFE_INTEGER;
  let distance = asked.isClosed && own.isClosed && asked.isConst !== own.isConst ? 0.5 : 0;
  if (typed.startsWith("<") && !signature.startsWith("<")) distance += 20;
  // Among equals, the very same text wins: it has the template arguments and the types' scopes.
  if (typed.replaceAll(" ", "") !== signature.replaceAll(" ", "")) distance += 0.01;
  for (let at = 0; at < Math.max(asked.list.length, own.list.length); at++) {
    const [wanted, has] = [asked.list[at], own.list[at]];
    if (!wanted || !has) {
      // A list that is still being typed, or was cut or elided, may go on in any way.
      const shorter = wanted ? own : asked;
      distance += shorter.isClosed && shorter.list.at(-1)?.join() !== "…" ? 20 : 0.1;
    } else if (has.join() === "…" || wanted.join() === "…") {
      distance += has.join() === wanted.join() ? 0 : 1.5;
    } else {
      const isUnfinished = !asked.isClosed && at === asked.list.length - 1;
      const left = [...has];
      for (const token of wanted) {
        const match = left.findIndex((other) => (isUnfinished ? other.startsWith(token) : other === token));
        // A word too many may be the parameter's name.
        if (match < 0) distance += 1;
        else left.splice(match, 1);
      }
      distance += left.length * (isUnfinished ? 0.1 : 2);
    }
  }
  return distance;
}
