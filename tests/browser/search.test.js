import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { build, buildSample, eventually, form, open, plainOnly, serve } from "./support.js";

/** A site of files, each given by its functions. They start on lines 10, 20 and so on. */
function buildFunctions(files, settings = "") {
  const records = (names) => names.map((name, at) => `FN:${10 * at + 10},${name}\nFNDA:1,${name}\nDA:${10 * at + 10},1\n`).join("");
  const sections = Object.entries(files).map(([file, names]) => `SF:${file}\n${records(names)}end_of_record\n`);
  return build(["a.info", "--all-code", "--config", "covsite.toml"], { "a.info": sections.join(""), "covsite.toml": settings });
}

const site = buildSample();
const store = buildFunctions({
  "db/db_impl.cc": [
    "_ZN7leveldb6DBImpl11NewIteratorERKNS_11ReadOptionsE",
    "_ZN7leveldb6DBImplD2Ev",
    "_ZN7leveldb6DBImplC2Ei",
    "_ZN7leveldb6DBImplC2Ed",
    "_ZZN7leveldb7Version3GetEiEN5State5MatchEPv",
    "_ZZN7leveldb7Version3GetEiENKUlvE_clEv",
    "_ZN7leveldb6DBImpl5FlushEv.part.0",
  ],
  "db/memtable.cc": ["_ZN7leveldb8MemTable11NewIteratorEv", "_ZZN7leveldb10WriteBatch4DumpEvEN7Handler3PutEv"],
  "db/c_test.c": ["CheckDel"],
  "db/other_test.c": ["CheckDel"],
  "db/write_batch.cc": [
    "leveldb::WriteBatch::Put(int)",
    "leveldb::WriteBatch::Put(unsigned long)",
    "leveldb::WriteBatch::Put(leveldb::Slice const&, leveldb::Slice const&, leveldb::Slice const&, char*)",
    "leveldb::WriteBatch::Put(leveldb::Slice const&, leveldb::Slice const&, leveldb::Slice const&, bool)",
    "leveldb::WriteBatch::Put(std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&)",
    "leveldb::WriteBatch::Put(int) const",
    "leveldb::WriteBatch::Put()",
    "leveldb::WriteBatch::operator<<(int)",
    "leveldb::WriteBatch::operator()(int)",
    "void leveldb::WriteBatch::Add<short>()",
    "void leveldb::WriteBatch::Add<long>()",
  ],
  "net/client.c": ["init"],
  "net/observer.c": ["init"],
  "net/server.c": ["init"],
  "table/table.cc": ["_ZNK7leveldb5Table11NewIteratorEv"],
  "table/util/table.cc": ["Init"],
  "util/env_posix.cc": ["_ZN7leveldb12_GLOBAL__N_18PosixEnv5SleepEi"],
}, '[[component]]\nname = "OpenCL kernels"\npaths = ["net/**"]\n');

const results = (page) => page.locator("a[role=option]").evaluateAll((rows) => rows.map((row) => Array.from(row.querySelectorAll("code, cite"), (part) => part.innerText).join(" in ")));
const status = (page) => page.getByRole("dialog").getByRole("status").innerText();
const firstResult = async (page) => (await page.locator("[role=option] code").allTextContents())[0]?.replace(/\(.*\.\.\.|\([^()]*\)?( const)?$/, "");

async function openSearch(t, place, options) {
  const page = await open(t, place, "index.html", options);
  await page.keyboard.press("/");
  return page;
}

/** The rows that are drawn once the search has ended. */
async function find(page, query) {
  await page.getByRole("combobox").fill("");
  await page.getByRole("combobox").fill(query);
  await page.getByRole("status").filter({ hasText: /found|Nothing|could not/ }).waitFor();
  return results(page);
}

/** Each case is the row that must come first, and then the queries. */
async function assertFirst(page, cases) {
  const wrong = [];
  for (const [expected, ...queries] of cases) {
    for (const query of queries) {
      const [first] = await find(page, query);
      if (first !== expected) wrong.push({ query, first, expected });
    }
  }
  assert.deepEqual(wrong, []);
}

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
  if (form === "plain") assert.equal(shards.length, 1);
  await page.getByRole("combobox").fill("space7::f::lambda");
  await eventually(() => firstResult(page), "space7::f::{lambda#1}");
});

test("an exact name comes first, and then the exact case", async (t) => {
  await assertFirst(await openSearch(t, store), [
    ["leveldb::Table::NewIterator() const in table/table.cc:10", "Table::NewIterator", "table::newiterator", "Table::NewIt", "Table.NewIterator"],
    ["leveldb::WriteBatch::Put(int) in db/write_batch.cc:10", "leveldb::WriteBatch::Put"],
    ["Init in table/util/table.cc:10", "Init"],
    ["init in net/client.c:10", "init"],
  ]);
  const page = await openSearch(t, site);
  for (const name of ["parseRegister", "ParseRegister"]) assert.match((await find(page, `AMDGPUAsmParser::${name}`))[0], new RegExp(`::${name}\\(`));
});

test("typed parameters choose the overload", async (t) => {
  const put = (signature, line) => `leveldb::WriteBatch::Put${signature} in db/write_batch.cc:${line}`;
  await assertFirst(await openSearch(t, store), [
    [put("(int)", 10), "Put(int)"],
    [put("(unsigned long)", 20), "Put(size_t count)", "void leveldb::WriteBatch::Put(long unsigned int)", "Put(unsig"],
    [put("(Slice const&, Slice const&, Slice const&, bool)", 40), "Put(const Slice& a, const Slice& b, const leveldb::Slice &c, bool sync = true)"],
    [put("(std::string const&)", 50), "Put(const std::string&)", "Put(std::__1::basic_string<char, std::__1::char_traits<char> > const&)"],
    [put("(int) const", 60), "WriteBatch::Put(int) const"],
    [put("()", 70), "WriteBatch::Put()", "WriteBatch::Put(void)", "WriteBatch::Put (this=0x1)"],
    ["leveldb::DBImpl::DBImpl(double) in db/db_impl.cc:40", "DBImpl(double)"],
    ["leveldb::WriteBatch::Add<long>() in db/write_batch.cc:110", "Add<long>()"],
  ]);
});

test("every result can be reached, by mouse or by keys", async (t) => {
  const names = [...Array.from({ length: 120 }, (_, at) => `ast::Binary${at}Node::print()`), "ast::Node::print()"];
  const page = await openSearch(t, buildFunctions({ "ast.cc": names }));
  const first = await find(page, "ast::Node::print");
  assert.deepEqual([first.length, first[0]], [50, "ast::Node::print() in ast.cc:1210"]);
  assert.match(await status(page), /^50 of 121 found/);
  await page.getByRole("option", { name: "Show more" }).click();
  await eventually(async () => (await results(page)).length, 100);
  assert.equal(await page.locator("[aria-selected=true] code").innerText(), "ast::Binary49Node::print()");
  await find(page, "print");
  for (const count of [100, 121]) {
    while (await page.locator("[aria-selected=true]").innerText() !== "Show more") await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
    await eventually(async () => new Set(await results(page)).size, count);
  }
  assert.equal(await page.getByRole("option", { name: "Show more" }).count(), 0);
});

test("namesakes name their files, also on a phone, and a file narrows them", async (t) => {
  const page = await openSearch(t, store, { viewport: { width: 360, height: 700 } });
  const inits = ["client", "observer", "server"].map((file) => `init in net/${file}.c:10`);
  assert.deepEqual((await find(page, "init")).slice(0, 3), inits);
  assert.ok(await page.getByText("net/server.c:10").isVisible());
  assert.deepEqual(await find(page, "server init"), [inits[2], inits[1]]);
  await assertFirst(page, [[inits[2], "init server", "server.c init", "net/server.c:init", "'server.c'::init", "/home/me/net/server.c:init"]]);
});

test("what compilers, debuggers and pages show is found", async (t) => {
  await assertFirst(await openSearch(t, store), [
    ["db/db_impl.cc", "./db/db_impl.cc", "/home/me/leveldb/db/db_impl.cc", "../db/../db/db_impl.cc", "C:\\src\\db\\db_impl.cc", "db/db_im", "db_impl.cc:"],
    ["table/table.cc", "table/table.cc", "/src/table/table.cc"],
    ["table/util/table.cc", "util/table.cc", "/src/table/util/table.cc"],
    [
      "db/db_impl.cc:20",
      "db_impl.cc:20",
      "../db/db_impl.cc:20:7: error: 'init' was not declared",
      "C:\\src\\db\\db_impl.cc(20,7): warning C4100",
      "In file included from ./db/db_impl.cc:20,",
      "#1  0x00005555 in leveldb::DBImpl::~DBImpl (this=0x1) at db/db_impl.cc:20",
      "==7==    by 0x10A2: leveldb::DBImpl::~DBImpl() (db_impl.cc:20)",
      "https://example.org/leveldb/blob/main/db/db_impl.cc#L20",
    ],
    ["CheckDel in db/other_test.c:10", "other_test.c:CheckDel", "other_test.c;CheckDel"],
    ["CheckDel in db/c_test.c:10", "c_test.c:CheckDel", "CheckDel.cold", "CheckDel.isra.0", "<CheckDel+12>", "CheckDel@plt", "#0 0x4f in CheckDel /gone.c:3:1", "0000000000001139 T CheckDel"],
    [
      "leveldb::DBImpl::NewIterator(ReadOptions const&) in db/db_impl.cc:10",
      "Iterator *DBImpl::NewIterator(…)",
      "Iterator* DBImpl::NewIterator(const ReadOptions& options) {",
      "db_impl.cc: In member function ‘virtual leveldb::Iterator* leveldb::DBImpl::NewIterator(const leveldb::ReadOptions&)’:",
      "a.cc:(.text+0x1f): undefined reference to `leveldb::DBImpl::NewIterator(leveldb::ReadOptions const&)'",
      "public: virtual class leveldb::Iterator * __cdecl leveldb::DBImpl::NewIterator(struct leveldb::ReadOptions const &)",
      "frame #0: 0x0001 db_test`leveldb::DBImpl::NewIterator(this=0x1, options=0x2) + 12",
      "db_test.exe!leveldb::DBImpl::NewIterator(const leveldb::ReadOptions & options) Line 10",
      "leveldb::DBImpl::NewIterator(leveldb::ReadOptions const&) [clone .cold]",
      "non-virtual thunk to leveldb::DBImpl::NewIterator(leveldb::ReadOptions const&)",
      "__ZN7leveldb6DBImpl11NewIteratorERKNS_11ReadOptionsE",
      "_ZN7leveldb6DBImpl11NewIteratorERKNS_11ReadOptionsE.cold",
      "./db_test(_ZN7leveldb6DBImpl11NewIteratorERKNS_11ReadOptionsE+0x1a) [0x4005]",
    ],
    ["leveldb::DBImpl::Flush() in db/db_impl.cc:70", "_ZN7leveldb6DBImpl5FlushEv"],
    ["leveldb::DBImpl::~DBImpl() in db/db_impl.cc:20", "_ZN7leveldb6DBImplD1Ev", "_ZN7leveldb6DBImplD0Ev", "DBImpl::~DBImpl"],
    ["leveldb::DBImpl::DBImpl(double) in db/db_impl.cc:40", "_ZN7leveldb6DBImplC1Ed"],
    ["leveldb::WriteBatch::Put(int) in db/write_batch.cc:10", "_ZN7leveldb10WriteBatchISt6vectorIiLi3EEE3PutEi", "?Put@WriteBatch@leveldb@@QEAAXH@Z"],
    ["leveldb::(anonymous namespace)::PosixEnv in util/env_posix.cc", "{anonymous}::PosixEnv", "leveldb::`anonymous namespace'::PosixEnv", "leveldb::(anonymous namespace)::PosixEnv"],
    ["leveldb::(anonymous namespace) in util/env_posix.cc", "leveldb::(anonymous namespace)"],
    ["leveldb::Version::Get::State in db/db_impl.cc", "Version::Get::State", "leveldb::Version::Get(int) const::State", "Get::State class"],
    ["leveldb::Version::Get::State::Match(void*) in db/db_impl.cc:50", "static bool leveldb::Version::Get(int)::State::Match(void*)"],
    ["leveldb::Version::Get::{lambda#1}() in db/db_impl.cc:60", "Version::Get(int)::<lambda()>", "Version::Get(int)::{lambda()#1}::operator()() const", "Version::Get(int)::$_0::operator()() const"],
    ["leveldb::WriteBatch::operator<<(int) in db/write_batch.cc:80", "WriteBatch &WriteBatch::operator << (int)", "operator<<"],
    ["leveldb::WriteBatch::operator()(int) in db/write_batch.cc:90", "void WriteBatch<T>::operator()(int) [with T = int]"],
    ["util/", "util/", "./util/", "util"],
    ["table/util/", "/src/table/util/", "table/util"],
    ["OpenCL kernels", "OpenCL kernels", "opencl k"],
    [undefined, "gone.cc:20", "_ZN4gone3PutEv", "zz(", "zz<", "::", "[[", "'"],
  ]);
});

for (const [query, url, heading] of [["db/db_impl.cc:20", /#L20$/, "db_impl.cc"], ["util/", /folder\/util-/, "util"], ["OpenCL kernels", /component\//, "OpenCL kernels"]]) {
  test(`Enter opens ${query}`, async (t) => {
    const page = await openSearch(t, store);
    await page.keyboard.type(`${query}\n`);
    await page.waitForURL(url);
    await page.locator("h1", { hasText: heading }).waitFor();
    if (query.includes(":")) await page.locator("#L20[data-chosen]").waitFor();
  });
}

for (const [fault, answer] of [["is missing", (route) => route.abort()], ["is cut short", (route) => route.fulfill({ body: "" })]]) {
  test(`no result stays when a data file ${fault}, and Enter tries again`, plainOnly, async (t) => {
    const page = await openSearch(t, await serve(store), { allowsErrors: true });
    assert.equal((await find(page, "CheckDel")).length, 2);
    await page.route(/symbols-/, answer);
    await page.getByRole("combobox").fill("_ZN7leveldb6DBImplD2Ev");
    await page.keyboard.press("Enter");
    await page.getByText("could not be loaded").waitFor();
    assert.deepEqual([await results(page), path.basename(page.url())], [[], "index.html"]);
    await page.unroute(/symbols-/);
    await page.keyboard.press("Enter");
    await page.waitForURL(/db-impl-cc.*#L20$/);
  });
}

test("no result stays while a data file is awaited", plainOnly, async (t) => {
  const page = await openSearch(t, await serve(store));
  await find(page, "CheckDel");
  await page.route(/symbols-/, () => {});
  await page.getByRole("combobox").fill("_ZN7leveldb6DBImplD2Ev");
  await eventually(async () => [await results(page), await status(page)], [[], "Searching…"]);
});

for (const [where, place] of [["from a file", (built) => built], ["behind a cache", (built) => serve(built, { "Cache-Control": "max-age=600" })]]) {
  test(`a search after a new build uses that build alone, ${where}`, plainOnly, async (t) => {
    const many = Array.from({ length: 2500 }, (_, at) => `f${1000 + at}`);
    const [first, second, third] = [[], ["added"], ["added", "again"]].map((names) => buildFunctions({ ...(names.length && { "a.c": names }), "b.c": many }));
    const replaceWith = (built) => {
      fs.rmSync(first.folder, { recursive: true });
      fs.cpSync(built.folder, first.folder, { recursive: true });
    };
    const page = await openSearch(t, await place(first), { allowsErrors: true });
    assert.deepEqual(await find(page, "f1000"), ["f1000 in b.c:10"]);
    replaceWith(second);
    assert.deepEqual(await find(page, "f3499"), ["f3499 in b.c:25000"]);
    assert.deepEqual(await find(page, "added"), ["added in a.c:10"]);
    replaceWith(third);
    await page.reload();
    await page.keyboard.press("/");
    assert.deepEqual(await find(page, "again"), ["again in a.c:20"]);
    replaceWith(second);
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Search" }).click();
    await eventually(() => status(page), "Nothing has that name.");
  });
}
