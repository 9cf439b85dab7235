// Finds the files that do not count, such as tests. They come last in a search, and only by their paths.

/**
 * @param {SearchIndex} index
 * @param {string} query
 * @returns {SearchResult[]}
 */
function findOtherFiles({ others }, query) {
  const [, part, line] = /^(.*?)(?::(\d+))?(?::\d+)?:?$/s.exec(query.toLowerCase().replaceAll("\\", "/")) ?? [];
  const fits = (/** @type {string} */ path) => path.includes(part) || part.endsWith(`/${path}`);
  return others.filter(([path]) => part && fits(path.toLowerCase())).map(([path, page, standing]) => {
    const nameStart = path.lastIndexOf("/") + 1;
    const [qualifier, name] = [path.slice(0, nameStart), path.slice(nameStart)];
    const [signature, url] = line ? [`:${line}`, `${page}#L${line}`] : ["", page];
    return { kind: standing, qualifier, name, signature, url, place: "", coverage: "not counted", level: "" };
  });
}
