// What the lists, the trees and the search say, and that they keep their state.

import assert from "node:assert/strict";
import { test } from "node:test";

import { build, buildSample, buildStore, eventually, form, names, open, section, serve, started } from "./support.js";

const [sample, store] = [buildSample(), buildStore()];

async function firstResult(page, query) {
  if (!await page.locator("dialog[open]").count()) await page.keyboard.press("/");
  await page.locator(".search input").fill("");
  await page.locator("a[role=option]").first().waitFor({ state: "detached" });
  await page.locator(".search input").fill(query);
  return page.locator("a[role=option]").first();
}

test("a scope with lines in only some of its files says what its figure covers", async (t) => {
  const page = await open(t, sample, "namespaces.html");
  assert.match(await page.locator(".tree > li > span").innerText(), /^[\d.]+% of functions/);
  await page.getByRole("link", { name: "Global scope" }).click();
  assert.match(await page.locator(".is-namespace .facts").innerText(), /^Its lines and branches are those of \d+ of its \d+ files/);
});

test("the search marks a rate of functions, and an estimate", async (t) => {
  const page = await open(t, sample, "index.html");
  assert.match(await (await firstResult(page, "semantics.cc")).locator("small").innerText(), /^[\d.]+% of functions$/);
  assert.match(await (await firstResult(page, "cache.h")).locator("small").innerText(), /^[\d.]+%$/);
  const withoutEnds = build(["a.info"], { "a.info": section("a.cpp", [1, 0], "FN:1,Box::Box()\nFNDA:1,Box::Box()\n") });
  assert.equal(await (await firstResult(await open(t, withoutEnds, "index.html"), "Box")).locator("small").innerText(), "~50.0%");
});

test("the search says that a file is shorter than the line asked for", async (t) => {
  const page = await open(t, store, "index.html");
  assert.doesNotMatch(await (await firstResult(page, "store.c:17")).innerText(), /ends/);
  assert.match(await (await firstResult(page, "store.c:99999")).innerText(), /This file ends at line 17, so it has no line 99,999/);
  await page.keyboard.press("Enter");
  await page.locator("#L17[data-chosen]").waitFor();
});

test("a search result has its whole signature where there is room", async (t) => {
  const signature = "(Slice const&, Slice const&, WriteOptions const&, bool)";
  const site = build(["a.info"], { "a.info": section("a.cpp", [1, 1], `FN:1,A::Put${signature}\nFN:2,B::Put(int)\n`) });
  assert.equal(await (await firstResult(await open(t, site, "index.html"), "A::Put")).locator("code").innerText(), `A::Put${signature}`);
});

test("a class lists each specialisation with its own figures, by file if there are no sources", async (t) => {
  const header = (head) => `${head} {\n  int get() { return 1; }\n};\n`;
  const records = (file, type, count) => `SF:${file}\nFN:2,Box<${type}>::get()\nFNDA:${count},Box<${type}>::get()\nDA:2,${count}\nend_of_record\n`;
  const report = { "a.info": records("a.h", "int", 1) + records("b.h", "char*", 0) };
  const sources = { "a.h": header("template <class T> struct Box"), "b.h": header("template <class T> struct Box<T*>") };
  for (const [files, first, second] of [[{ ...report, ...sources }, "The primary template", "Box<T*>"], [report, "a.h", "b.h"]]) {
    const page = await open(t, build(["a.info"], files), "scope/box");
    const groups = await page.locator("#functions .g th").evaluateAll((all) => all.map((group) => [...group.children].map((part) => part.innerText)));
    assert.deepEqual(groups, [[first, "lines 100.0% (1/1) · functions 100.0% (1/1)"], [second, "lines 0.0% (0/1) · functions 0.0% (0/1)"]]);
  }
});

test("symbols have a card only where they differ from functions", async (t) => {
  const cards = async (site) => (await open(t, site, "index.html")).locator(".cards dt").allInnerTexts();
  assert.deepEqual([(await cards(store)).includes("Symbols"), (await cards(sample)).includes("Symbols")], [false, true]);
});

test("a table of missed lines has no mark that says they ran", async (t) => {
  const diff = "--- a/a.c\n+++ b/a.c\n@@ -2 +2 @@\n-a\n+b\n";
  const page = await open(t, build(["a.info", "--diff", "a.diff"], { "a.info": section("a.c", [1, 0], "FN:1,f\nFNDA:1,f\n"), "a.diff": diff }), "changes.html");
  assert.equal(await page.locator("#missed tbody td").first().evaluate((cell) => getComputedStyle(cell, "::before").content), "none");
});

test("Tab within the top bar leaves a long page where it is", async (t) => {
  const page = await open(t, build(["a.info"], { "a.info": section("a.c", Array(900).fill(1)) }), "file/a-c");
  await page.locator("header nav a").first().focus();
  await page.evaluate(() => scrollTo(0, 5000));
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("Tab");
  assert.deepEqual([await page.locator("body > header :focus").count(), await page.evaluate(() => scrollY)], [1, 5000]);
});

test("the filter's box follows the hash, also while it has the focus", async (t) => {
  const page = await open(t, sample, "files.html");
  await page.locator('[type="search"]').fill("cache");
  await page.evaluate(() => (location.hash = "#filter=semantics"));
  await eventually(async () => [await page.locator('[type="search"]').inputValue(), await names(page)], ["semantics", ["semantics.cc"]]);
});

test("Back finds a tree as it was left, on its page and in the sidebar", async (t) => {
  const site = build(["a.info"], { "a.info": section("x/inner/a.c", [1]) + section("x/b.c", [1]) + section("y/c.c", [1]) });
  for (const [start, branch, child] of [["folders.html", ".tree ul summary", ".tree a:text('inner')"], ["file/a-c", '.sidebar [aria-label="Inside x"]', ".sidebar a:text('inner')"]]) {
    const page = await open(t, site, start);
    await page.locator(child).waitFor();
    await page.locator(branch).first().click();
    if (start === "folders.html") await page.waitForURL(/#closed=\w{8}$/);
    await page.getByRole("link", { name: "Reports" }).click();
    await page.locator("h1", { hasText: "Reports" }).waitFor();
    await page.goBack();
    await started(page);
    await page.locator(branch).first().waitFor();
    assert.equal(await page.locator(child).isVisible(), false, start);
  }
});

test("a packed site says that it is loading while a chunk is held back", { skip: form !== "packed" }, async (t) => {
  const site = await serve(sample);
  const page = await open(t, site, "index.html");
  const held = {};
  held.promise = new Promise((resolve) => (held.resolve = resolve));
  await page.route((url) => url.pathname.endsWith(".js") && !url.pathname.endsWith("covsite.js"), (route) => held.promise.then(() => route.continue()));
  await page.goto(site.root + site.page("files.html"), { waitUntil: "commit" });
  await page.getByRole("status").getByText("Loading…").waitFor();
  held.resolve();
  await started(page);
  assert.equal(await page.locator(".loading").count(), 0);
});
