// The Changes and Owners pages.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, names, open, section } from "./support.js";

const cells = (page, id) => page.locator(`${id} tbody tr`).evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText.trim()).join("|")));
const source = Array.from({ length: 6 }, (_, at) => `step(${at + 1});\n`).join("");

const loss = build(["now", "--baseline", "before"], {
  "a.c": source,
  "before/open.info": section("a.c", [1, 0, 0, 0, 0, 1]),
  "before/repair.info": section("a.c", [1, 1, 1, 1, 0, 0]),
  "before/recover.info": section("a.c", [1, 0, 0, 1, 0, 0]),
  "before/close.info": section("a.c", [1, 0, 0, 0, 0, 0]),
  "now/open.info": section("a.c", [1, 0, 0, 0, 0, 0]),
  "now/close.info": section("a.c", [1, 0, 0, 0, 0, 0]),
});

test("a loss names the tests that are gone, and what each took along", async (t) => {
  const page = await open(t, loss, "changes.html");
  assert.match(await page.locator("#baseline").innerText(), /^Since the baseline, 4 lines stopped running\. 2 tests of the baseline are gone: repair, recover\./);
  assert.deepEqual(await cells(page, "#earlier-tests"), ["repair|gone|3|2", "recover|gone|1|0", "open|runs less|1|1"]);
  assert.match((await cells(page, "#lost"))[1], /2–4, 6\|open, recover, repair\|4$/);
});

test("in the source, a lost line has the tests that used to run it", async (t) => {
  const page = await open(t, loss, "file/a-c");
  const drawn = await page.locator("[data-ran-in]").evaluateAll((all) => all.map((one) => `${one.parentElement.id} ${getComputedStyle(one, "::before").content}`));
  assert.deepEqual(drawn, ['L2 "used to run in repair"', 'L4 "used to run in recover, repair"', 'L6 "used to run in open"']);
});

test("the summary comes first, and the contents lead to each section in turn", async (t) => {
  const page = await open(t, loss, "changes.html", { viewport: { width: 1280, height: 800 } });
  assert.ok((await page.locator("#earlier-tests").boundingBox()).y < 500);
  const links = await page.locator(".contents a").evaluateAll((all) => all.map((link) => link.hash.slice(1)));
  assert.deepEqual(links, ["earlier-tests", "files", "lost"]);
  assert.deepEqual(await page.locator("main > section").evaluateAll((all) => all.map(({ id }) => id)), links);
});

test("a diff that only deletes shows its hunk", async (t) => {
  const diff = "--- a/a.c\n+++ b/a.c\n@@ -1,3 +1,2 @@\n step(1);\n-check();\n step(2);\n";
  const page = await open(t, build(["a.info", "--diff", "a.diff"], { "a.c": source, "a.info": section("a.c", [1, 1]), "a.diff": diff }), "changes.html");
  assert.equal(await page.locator("#patch").innerText(), "The patch removes 1 line, and adds none that a report measures.");
  assert.ok(await page.locator(".hunk [data-removed]", { hasText: "check();" }).isVisible());
});

test("each hunk's branches open, also where two files have them on the same line", async (t) => {
  const hunk = (file) => `--- a/${file}\n+++ b/${file}\n@@ -1 +1 @@\n-old();\n+step(1);\n`;
  const report = (file, taken) => section(file, [1], `BRDA:1,0,0,${taken}\nBRDA:1,0,1,0\n`);
  const files = { "a.c": source, "b.c": source, "a.info": report("a.c", 7) + report("b.c", 9), "a.diff": hunk("a.c") + hunk("b.c") };
  const page = await open(t, build(["a.info", "--diff", "a.diff"], files), "changes.html");
  await page.locator(".hunk").last().getByRole("button", { name: "1/2" }).click();
  assert.match(await page.locator(":popover-open").innerText(), /1: 9×\s+2: never/);
});

test("a diff that does not fit raises an alert on Changes", async (t) => {
  const diff = "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-old();\n+other();\n";
  const page = await open(t, build(["a.info", "--diff", "a.diff"], { "a.c": source, "a.info": section("a.c", [1, 0]), "a.diff": diff }), "changes.html");
  assert.match(await page.locator(".alert").first().innerText(), /cannot be judged/);
});

test("old lines go by their year, and authors and ages each show the other", async (t) => {
  const commit = (author, year, lines) => `head -${lines} all > a.c; git add a.c; GIT_COMMITTER_DATE=${year}-06-01T00:00:00Z git -c user.name=${author} -c user.email=a@example.com commit -qm change --date ${year}-06-01T00:00:00Z;`;
  const prepare = `git init -q; ${commit("first", 2011, 2)} ${commit("second", 2019, 3)} ${commit("first", 2019, 5)} ${commit("second", 2024, 6)}`;
  const site = build(["a.info", "--blame"], { all: source, "a.info": section("a.c", [0, 1, 0, 0, 0, 1]) }, { prepare });
  const page = await open(t, site, "owners.html");
  assert.deepEqual(await names(page, "#ages"), ["Up to a week", "Older, from 2019", "Older, from 2011"]);
  await page.getByRole("link", { name: "Older, from 2019" }).click();
  await page.locator("#missed").waitFor();
  assert.deepEqual((await cells(page, "#authors")).map((row) => row.replace(/\|.*\|/s, " ")), ["first 2", "second 1"]);
  await page.getByRole("link", { name: "first" }).click();
  await page.locator("#ages").waitFor();
  assert.deepEqual(await names(page, "#ages"), ["Older, from 2019", "Older, from 2011"]);
});

test("the trend breaks where other code was counted, and long labels stay apart", async (t) => {
  const label = (number) => `nightly-linux-x86_64-gcc13-build-${number}`;
  const files = { "a.info": section("src/a.c", [1, 1, 0]) + section("tests/t.c", [0, 0, 0]) };
  const flags = (number) => ["a.info", "--history", "history.json", "--label", label(number), "--date", `2026-01-0${number - 100}`];
  const prepare = [101, 102].map((number) => `"$COVSITE" build -q -o earlier --all-code ${flags(number).join(" ")};`).join("");
  const page = await open(t, build(flags(103), files, { prepare }), "index.html");
  await page.locator(".runs summary").click();
  const text = await page.locator("#trend").innerText();
  for (const number of [101, 102, 103]) assert.ok(text.includes(label(number)), text);
  assert.match(text, /The lines break at \S+103, which counts other code/);
});
