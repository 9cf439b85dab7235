// A page says what its figures rest on, and never mixes two builds.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, eventually, form, names, open, section, serve, started } from "./support.js";

const alerts = async (t, site, start) => (await (await open(t, site, start)).locator(".alert").allInnerTexts()).join(" ");

test("an unreadable report is on every page, and a failed gate on those of the whole project", async (t) => {
  const files = { "a.info": `TN:x\n${section("a.c", [1, 0])}TN:y\n${section("a.c", [0, 0])}`, "b.info": "", "a.c": "a;\nb;\n", "old.info": section("a.c", [1, 1]) };
  const site = build(["a.info", "b.info", "--baseline", "old.info", "--fail-under-lines", "90"], files, { status: 1 });
  for (const start of ["index.html", "changes.html", "tests.html"]) assert.match(await alerts(t, site, start), /cannot be judged: b\.info: the file is empty.*Gate failed/);
  assert.match(await alerts(t, site, "file/a-c"), /cannot be judged/);
  assert.match(await (await open(t, site, "changes.html")).locator("#baseline").innerText(), /compared by number/);
});

test("every missing source is listed, and the overview says so", async (t) => {
  const site = build(["a.info"], { "a.info": Array.from({ length: 32 }, (_, at) => section(`f${at}.c`, [1])).join("") });
  assert.match(await alerts(t, site, "index.html"), /32 source files could not be found/);
  assert.equal((await names(await open(t, site, "reports.html"), "#missing")).length, 32);
});

test("a page of an earlier build asks for a reload rather than take the new one's data", { skip: form === "single-file" }, async (t) => {
  const report = (first) => ["x", "y"].map((name) => `TN:${name}${first}\n${Array.from({ length: 1200 }, (_, at) => section(`f${first + at}.c`, [first])).join("")}`).join("");
  const site = build(["a.info"], { "a.info": report(1) });
  const cached = await serve(site, { "Cache-Control": "max-age=600" });
  const [list, file] = [await open(t, cached, "files.html", { allowsErrors: true }), await open(t, cached, "file/f5-c", { allowsErrors: true })];
  site.rebuild({ "a.info": report(2) });
  await list.getByRole("searchbox").fill("f120");
  await file.locator("#L1 > a").click();
  // A packed page may have its own build's data at hand.
  await eventually(async () => /reload the page|^2 of/.test(await list.locator("output").innerText()), true);
  assert.match(await file.locator(".popup").innerText(), /reload the page|x1\ny1/);
  await list.reload();
  await eventually(() => names(list), ["f120.c", "f1200.c", "f1201.c"]);
});

const git = "git -c user.name=author-a -c user.email=a@example.org";
const reviewed = build(["a.info", "--since", "HEAD", "--blame"], { "a.info": section("a.c", [1, 1, 0]) + section("b.c", [1, 0]) + section("b_test.c", [0, 0, 0]) }, {
  prepare: `git init -q && git remote add origin https://example.org/team/pantry.git
    printf 'one;\\nold;\\n' > a.c && printf 'uno;\\ndos;\\n' > b.c && git add *.c && ${git} commit -qm first --date 2026-01-05T12:00:00Z
    printf 'one;\\ntwo;\\nthree;\\n' > a.c && printf 'x;\\ny;\\nz;\\n' > b_test.c && echo 'int f(void) { return 1; }' > fresh.c && touch a.info`,
});

test("the overview has the project's name and commit, the product's figures, and what no report measures", async (t) => {
  const page = await open(t, reviewed, "index.html");
  assert.match(await page.locator("main").innerText(), /^pantry\s+.*commit [0-9a-f]{10}\s+Lines\s+60\.0%[^]*No report measures 1 changed source: fresh\.c/);
});

test("the Changes page shows the product's changed code with its counts", async (t) => {
  const page = await open(t, reviewed, "changes.html");
  assert.match((await page.locator(".hunk summary").allInnerTexts()).join("|"), /^a\.c:3\s+1 of 2 never ran$/);
  assert.deepEqual(await page.locator(".hunk").first().locator("[data-removed], .m").allInnerTexts(), ["old;", "three;"]);
  await page.getByRole("link", { name: "Open in the file" }).first().click();
  await page.locator("[data-chosen]", { hasText: "three;" }).waitFor();
});

test("owners lead to their lines, and each line has its author, date and commit", async (t) => {
  const page = await open(t, reviewed, "owners.html");
  assert.deepEqual(await names(page, "#authors"), ["(not committed)", "author-a"]);
  await page.getByRole("link", { name: "author-a" }).click();
  await page.locator("#missed").getByRole("link", { name: "2", exact: true }).click();
  await started(page);
  assert.match(await page.locator("#L2 cite").evaluate((cite) => getComputedStyle(cite, "::before").content), /author-a · 2026-01-05 · [0-9a-f]{7}/);
});

test("an author with no missed line is told so", async (t) => {
  const prepare = `git init -q && echo 'one;' > a.c && git add a.c && ${git} commit -qm first`;
  const page = await open(t, build(["a.info", "--blame"], { "a.info": section("a.c", [1]) }, { prepare }), "author/author-a");
  assert.match(await page.locator("main").innerText(), /All of these lines ran/);
});

test("the Tests page has the minimal set, and who covers for the others", async (t) => {
  const tests = { all: [1, 1, 0], last: [0, 0, 1], part: [1, 0, 0], twin: [0, 0, 1] };
  const page = await open(t, build(["a.info"], { "a.info": Object.entries(tests).map(([name, counts]) => `TN:${name}\n${section("a.c", counts)}`).join("") }), "tests.html");
  const rows = (await page.locator("tbody tr").allInnerTexts()).map((row) => row.replace(/[\d.]+%\s+\S+/, "").replace(/\s+/g, " ").trim());
  assert.deepEqual(rows, ["The minimal set2 tests", "all 1 1 –", "last has identical tests 1 2 –", "The others2 tests", "part 0 3 all", "twin identical to last 1 4 last"]);
});
