import assert from "node:assert/strict";
import { test } from "node:test";

import { build, buildSample, eventually, names, open, plainOnly } from "./support.js";

const sample = buildSample();
const sortBy = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

test("counts sort exactly, both ways, past 2^53", async (t) => {
  const table = "Function Name\tHit count\nb\t9007199254740993\na\t9007199254740992\nc\t9007199254740994\nd\t10\ne\t9\n";
  const page = await open(t, build(["a.txt"], { "a.txt": table }), "file/a");
  await sortBy(page, "Calls");
  await eventually(() => names(page), ["c", "b", "a", "d", "e"]);
  await sortBy(page, "Calls");
  await eventually(() => names(page), ["e", "d", "a", "b", "c"]);
  // The middle of this heading is far from its text.
  await page.getByRole("columnheader", { name: "Function" }).click();
  await eventually(() => names(page), ["a", "b", "c", "d", "e"]);
});

test("rates sort by value, with dashes last", async (t) => {
  const page = await open(t, sample, "index.html");
  await sortBy(page, "Lines");
  await eventually(() => names(page, "#components"), ["OpenCL kernels", "Pantry library", "AMDGPU target", "C++ semantics"]);
  await sortBy(page, "Lines");
  await eventually(() => names(page, "#components"), ["AMDGPU target", "Pantry library", "OpenCL kernels", "C++ semantics"]);
});

test("the filter and the switch are kept in the hash", async (t) => {
  const report = "SF:a.cpp\nFN:1,Fifo::added()\nFN:2,Fifo::victim()\nFN:3,Lru::used()\nFNDA:1,Fifo::added()\nDA:1,1\nDA:2,0\nDA:3,0\nend_of_record\n";
  const page = await open(t, build(["a.info"], { "a.info": report }), "file/a-cpp");
  await page.keyboard.press("f");
  await page.keyboard.type("fifo");
  await eventually(() => names(page), ["added", "victim"]);
  await page.getByLabel("Not fully covered").check();
  await eventually(() => names(page), ["victim"]);
  assert.equal(new URL(page.url()).hash, "#filter=fifo&gaps=1");
  await page.reload();
  await eventually(() => names(page), ["victim"]);
  assert.ok(await page.locator("#functions").getByRole("link", { name: "victim" }).isVisible());
});

const many = Array.from({ length: 1200 }, (_, at) => `SF:f${at}.c\nDA:1,${at % 2}\n${at === 999 ? "DA:2,0\nDA:3,0\n" : ""}end_of_record\n`).join("");
const long = build(["a.info"], { "a.info": many });

test("sorting and filtering cover all pages of a long table", async (t) => {
  const page = await open(t, long, "files.html");
  assert.equal((await names(page)).length, 500);
  await sortBy(page, "Lines missed");
  await eventually(async () => (await names(page))[0], "f999.c");
  await page.getByRole("button", { name: "Last" }).click();
  await eventually(async () => (await names(page)).length, 200);
  await page.getByRole("searchbox").fill("f998");
  await eventually(() => names(page), ["f998.c"]);
});

test("without scripts, a long table goes on over more pages", plainOnly, async (t) => {
  const page = await open(t, long, "files.html", { javaScriptEnabled: false });
  await page.locator(".pages").getByRole("link", { name: "3" }).click();
  await eventually(async () => (await names(page)).at(-1), "f999.c");
});

test("a link reaches a function on a later page of its table", async (t) => {
  const table = `Function Name\tHit count\n${Array.from({ length: 700 }, (_, at) => `n::f${1000 + at}()\t1\n`).join("")}`;
  const page = await open(t, build(["a.txt"], { "a.txt": table }), "file/a", { hash: "#f650" });
  await page.locator("#f650", { hasText: "f1650" }).waitFor();
});

test("a method's symbols are one click from its class, and can be copied", async (t) => {
  const page = await open(t, sample, "scope/cache", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator("tr", { hasText: "erase" }).getByRole("link", { name: "symbols" }).click();
  await page.locator("details[open] p", { hasText: "never ran" }).getByRole("button", { name: "Copy symbol" }).click();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^_ZN6pantry5CacheIi.*5eraseERKi$/);
});

test("sorted out of its group, a function names its class", async (t) => {
  const page = await open(t, sample, "file/policy-cpp", { hash: "#sort=function&order=desc" });
  await eventually(() => page.locator("#functions td[data-q]").first().getAttribute("data-q"), "pantry::FifoPolicy");
});

test("long rows with quotes in them are paged, and sorted as one table", async (t) => {
  const name = (at) => `${'"long"'.repeat(200)}${at}.c`;
  const report = Array.from({ length: 300 }, (_, at) => `SF:${name(at)}\nDA:1,1\nend_of_record\n`).join("");
  const page = await open(t, build(["a.info"], { "a.info": report }), "files.html", { hash: "#sort=file&order=desc" });
  await eventually(async () => (await names(page))[0], name(299));
  assert.match(await page.locator(".pages").innerText(), /Page 1 of 3/);
});

test("a table of very many pages links to few, and its rows come in several scripts", plainOnly, async (t) => {
  const name = (at) => `${"long".repeat(900)}${at}.c`;
  const site = build(["a.info"], { "a.info": Array.from({ length: 1200 }, (_, at) => `SF:${name(at)}\nDA:1,1\nend_of_record\n`).join("") });
  const plain = await open(t, site, "files.html", { javaScriptEnabled: false });
  assert.equal(await plain.locator(".pages").textContent(), "Page 1 2 3 4 5 … 11 … 24");
  await plain.locator(".pages").getByRole("link", { name: "11" }).click();
  await eventually(() => plain.locator(".pages").textContent(), "Page 1 … 7 8 9 10 11 12 13 14 15 … 21 … 24");

  const page = await open(t, site, "files.html", { hash: "#filter=long119" });

  await eventually(() => page.locator("output").textContent(), "11 of 1,200");
  assert.ok(await page.locator("script[src*=files-all]").count() > 2);
});

test("a very long table has the first page of each order ready, and the later pages agree with it", async (t) => {
  const report = Array.from({ length: 21_000 }, (_, at) => `FN:1,C${at}::f()\nFNDA:${at % 2},C${at}::f()\n${at % 3 ? "" : `FN:2,C${at}::g()\n`}`).join("");
  const page = await open(t, build(["a.info"], { "a.info": `SF:a.cpp\n${report}end_of_record\n` }), "classes.html");
  for (const [heading, first] of [["Functions", "C0"], ["Functions", "C1"], ["Class", "C0"], ["Class", "C20999"]]) {
    await page.reload();
    await sortBy(page, heading);
    // The unsorted table starts with C0 too.
    const view = new URLSearchParams(new URL(page.url()).hash.slice(1));
    await page.locator(`th[data-key=${view.get("sort")}][aria-sort^=${view.get("order")}]`).waitFor();
    await eventually(async () => (await names(page))[0], first);
    const [ready, hash] = [await names(page), new URL(page.url()).hash];
    await page.getByRole("button", { name: "Next" }).click();
    await page.getByText("Page 2 of 42").waitFor();
    await page.getByRole("button", { name: "Previous" }).click();
    await page.getByText("Page 1 of 42").waitFor();
    assert.deepEqual(await names(page), ready, hash);
  }
});

test("a class shows its worst method, and finds it as Class::method", async (t) => {
  const page = await open(t, sample, "scope/randompolicy");
  await sortBy(page, "Lines missed");
  await eventually(async () => (await names(page))[0], "victim");
  await page.getByRole("searchbox").fill("pantry::RandomPolicy::added");
  await eventually(() => names(page), ["added"]);
});

test("the keyboard's focus stays on Next, and in view", async (t) => {
  const page = await open(t, long, "files.html", { hash: "#sort=file" });
  await page.getByRole("button", { name: "Next" }).focus();
  for (const number of [2, 3]) {
    await page.keyboard.press("Enter");
    await page.getByText(`Page ${number} of 3`).waitFor();
    const { y } = await page.locator(":focus", { hasText: "Next" }).boundingBox();
    assert.ok(y > 48 && y < 900);
  }
  await page.locator("tbody a").nth(101).focus();
  await page.locator("tbody a").nth(101).evaluate((link) => scrollBy(0, link.getBoundingClientRect().top - 90));
  await page.keyboard.press("Shift+Tab");
  const [focus, heading] = [await page.locator(":focus").boundingBox(), await page.locator("thead th").first().boundingBox()];
  assert.ok(focus.y >= heading.y + heading.height);
});
