import assert from "node:assert/strict";
import { test } from "node:test";

import { build, buildSample, eventually, open, serve } from "./support.js";

const site = buildSample();
const firstResult = async (page) => (await page.locator("[role=option] code").allTextContents())[0]?.replace(/\(.*\.\.\.|\([^()]*\)?( const)?$/, "");

test("search finds a name by any part, its scope, its file or its symbol", async (t) => {
  const page = await open(t, site, "file/size-cpp");
  await page.keyboard.press("/");
  const cases = [
    ["PARSE_S", "pantry::parse_size"],
    ["swizzlebroadcast", "(anonymous namespace)::AMDGPUAsmParser::parseSwizzleBroadcast"],
    ["RandomPolicy::victim", "pantry::RandomPolicy::victim"],
    ["_ZN6pantry10FifoPolicy6victimEv", "pantry::FifoPolicy::victim"],
    ["bool pantry::Cache<int, std::string>::erase(int const&)", "pantry::Cache::erase"],
    ["stats::operator+=", "pantry::Stats::operator+="],
    ["lrupolicy", "pantry::LruPolicy"],
    ["src/policy.cpp", "pantry/src/policy.cpp"],
    ["no such name", undefined],
  ];
  for (const [query, expected] of cases) {
    await page.getByRole("combobox").fill(query);
    await eventually(() => firstResult(page), expected);
  }
});

for (const [where, place] of [["from a file", () => site], ["under a sub-path", () => serve(site)]]) {
  test(`arrows and Enter open a result, with its coverage, ${where}`, async (t) => {
    const page = await open(t, await place(), "index.html");
    await page.keyboard.press("/");
    await page.keyboard.type("victim");
    await eventually(() => page.locator("[role=option] small").allTextContents(), ["75.0%", "never ran"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.waitForURL(/policy-cpp.*#L39$/);
    assert.match(await page.locator("li:target").innerText(), /RandomPolicy::victim/);
    await page.locator(".sidebar [aria-current]", { hasText: "policy.cpp" }).waitFor();
  });
}

test("a qualified name is found among thousands of namesakes without loading them", async (t) => {
  const functions = Array.from({ length: 4000 }, (_, at) => `FN:${at + 1},space${at}::Task::run() const\n`).join("");
  const page = await open(t, build(["a.info"], { "a.info": `SF:a.cpp\n${functions}FN:1,space7::f()::{lambda()#1}::operator()() const\nend_of_record\n` }), "index.html");
  const shards = [];
  page.on("request", (request) => request.url().includes("entries-") && shards.push(request.url()));
  await page.keyboard.press("/");
  await page.getByRole("combobox").fill("space3999::task::run");
  await eventually(() => page.locator("[role=option] code").allTextContents(), ["space3999::Task::run() const"]);
  assert.equal(shards.length, 1);
  await page.getByRole("combobox").fill("space7::f::lambda");
  await eventually(() => firstResult(page), "space7::f::{lambda#1}");
});
