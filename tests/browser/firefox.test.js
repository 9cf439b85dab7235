// A smoke test in Firefox. Playwright drives only its own build of that, so Puppeteer does it here.

import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { buildSample, findBrowser } from "./support.js";

test("in Firefox, the site sorts, searches and goes from gap to gap", async (t) => {
  const site = buildSample();
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: findBrowser("FIREFOX", "firefox-esr", "firefox") });
  t.after(() => firefox.close());
  const [page, faults] = [await firefox.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1400, height: 900 });
  await page.goto(site.root + site.page("index.html"));
  await (await page.waitForSelector('#components [data-key="lines"] button')).click();
  await page.waitForFunction(() => document.querySelector("#components td a").textContent === "OpenCL kernels");

  await page.keyboard.type("/stats.cpp");
  await page.waitForSelector("a[role=option]");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".sidebar [aria-current]");
  await page.keyboard.press("n");
  const line = await page.waitForSelector("#L9[data-chosen]");
  assert.deepEqual([Math.round((await line.boundingBox()).height), faults], [20, []]);
});
