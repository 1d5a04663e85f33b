import { describe, expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Catalog } from "../../src/catalog/catalog";
import { relevanceOf, search } from "../../src/catalog/search";
import { timeNamedIn } from "../../src/catalog/search/dates";
import { quoted } from "../../src/features/context/quote";
import { hits, ranked, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";

const DAY_MS = 86400e3;

/** A home with some unrelated sessions, and a way to add one by id. */
function busyHome() {
  const home = new TempHome();
  for (const subject of ["tidy the stylesheet", "upgrade the compiler", "write release notes"])
    home.session("claude", subject);
  const add = (id: string, ...steps) => home.session("claude", { id, steps: [{ user: "start" }, ...steps] });
  return Object.assign(home, { add });
}

test("what was said outranks what scrolled by, and words together outrank words apart", async () => {
  using home = busyHome();
  home.add("asked", { user: "token bucket?" });
  home.add("replied", { reply: "a Token Bucket" });
  home.add("together", { reply: "the bucket holds a token" });
  home.add("apart", { reply: `a token ${"and then more words follow ".repeat(30)} a bucket` });
  home.add("seen", { run: "cat", output: "token bucket" });
  home.add("scattered", { run: "ls", output: "bucket, token" });
  home.add("half-seen", { run: "ls", output: "token" });
  const all = await hits(home, "token bucket");
  const order = all.map(({ match, session }) => `${match} ${session.id}`);
  expect(order.slice(0, 3)).toEqual(["exact asked", "exact replied", "words together"]);
  expect(order.slice(3, 5).sort()).toEqual(["exact seen", "words apart"]);
  expect(order.slice(5)).toEqual(["words scattered"]);
  expect(all[1]).toMatchObject({
    snippet: "a Token Bucket",
    highlights: [[2, 14]],
    place: { message: 1, start: 2, end: 14 },
  });
  expect(all[2]).toMatchObject({
    highlights: [
      [4, 10],
      [19, 24],
    ],
    place: { start: 4 },
  });
  expect(await ranked(home, "token bucket", { limit: 4 })).toEqual(all.slice(0, 4).map(({ session }) => session.id));
});

test("a passing mention in a log does not outrank the session that was about it", async () => {
  using home = busyHome();
  home.add(
    "about",
    { user: "the migration of postgres keeps failing" },
    { reply: "Postgres locks the table while migrating." },
  );
  home.add("log", { run: "git log", output: "3f2a postgres migration" });
  expect(await ranked(home, "postgres migration")).toEqual(["about", "log"]);
});

test("a name, an edited file and a command are evidence", async () => {
  using home = busyHome();
  const named = home.add("named", { reply: "Done." });
  await home.cw("rename", named.id, "Quarterly invoices");
  home.add("edited", { edit: "src/ledger_export.ts", from: "a", to: "b" });
  home.add("ran", { run: "terraform destroy -auto-approve" });
  expect(await hits(home, "invoice for the quarter")).toMatchObject([
    { session: { id: "named" }, where: "title", place: null },
  ]);
  expect(await ranked(home, "exporting ledgers")).toEqual(["edited"]);
  expect(await ranked(home, "destroyed terraform")).toEqual(["ran"]);
});

describe("a query is forgiven", () => {
  test.each([
    ["postgres migrations", "postgres migration"],
    ["migrate postgres", "postgres migration"],
    ["postgress migration", "postgres migration"],
    ["postgres migration rollback hotfix", "postgres migration"],
    ['"postgres" migration?', "postgres migration"],
    ["chargeCustomerCard", "charge_customer_card"],
    ["charge customer card", "chargeCustomerCard"],
    ["charge_customer_card", "charge customer card"],
    ["github", "GitHub"],
    ["file names", "filenames"],
    ["filename", "file name"],
    ["who built it", "I build it"],
    ["twelve columns", "12 wide"],
    ["миграции базы", "миграция баз"],
    ["Verbindungen", "die Verbindung"],
    ["corrigées", "corriger"],
    ["l'échéance", "une échéance"],
    ["Redis'te", "redis yavaş"],
    ["conexiones", "la conexión"],
    ["bağlantıları", "bağlantısı"],
    ["我们之前是怎么解决握手超时的", "排查枚举时握手超时的问题"],
    ["データベースの接続はどう直しましたか", "接続先のデータベースを変更"],
    ["보고서를 작성", "보고서가 없습니다"],
  ])("%j finds %j", async (query, said) => {
    using home = busyHome();
    home.add("wanted", { reply: said });
    expect(await ranked(home, query)).toEqual(["wanted"]);
    expect((await relevanceOf(["tidy the stylesheet", said], query)).map(Boolean)).toEqual([false, true]);
  });

  test.each(["what is it?", '"what is it"', '"what"'])("%j, which is all filler, finds its words", async (query) => {
    using home = busyHome();
    home.add("wanted", { reply: "so what is it then" });
    expect([await ranked(home, query), await ranked(home, query, { exact: true })]).toEqual([["wanted"], []]);
  });

  test("an identifier in another style is found in tool output too", async () => {
    using home = busyHome();
    home.add("seen", { run: "cat", output: "def charge_customer_card():" });
    for (const query of ["chargeCustomerCard", "charge customer card"])
      expect(await hits(home, query)).toMatchObject([{ match: "words", where: "result" }]);
  });

  test("a typo is named, and a word that only tool output has is no typo", async () => {
    using home = busyHome();
    home.add("said", { reply: "the webhook retries" });
    using catalog = new Catalog(home.host);
    expect(await search(catalog, "wehbook retries")).toMatchObject({ corrections: [["wehbook", "webhook"]] });
    home.add("seen", { run: "cat", output: "wehbook" });
    catalog.rescan();
    expect(await search(catalog, "wehbook")).toMatchObject({ corrections: [], hits: [{ session: { id: "seen" } }] });
  });

  test("an unfinished last word counts only where it is asked for", async () => {
    using home = busyHome();
    home.add("wanted", { reply: "a crash" });
    expect([await ranked(home, "cra"), await ranked(home, "cra", { unfinished: true })]).toEqual([[], ["wanted"]]);
  });

  test("but one whose telling words match nothing finds nothing", async () => {
    using home = busyHome();
    for (let count = 0; count < 12; count++) home.session("claude", `fix problem ${count}`);
    for (const query of [
      "where is the zeppelin",
      "how did we fix the zeppelin problem",
      "release_the_zeppelin",
      "styleguide",
      "notebook",
      "9f8e7d6c",
    ])
      expect(await home.cw("search", query, "--json")).toMatchObject({ code: 1, stdout: "[]\n" });
  });
});

test("a time in the query favours that time, and otherwise recency and the project break ties", async () => {
  using home = new TempHome();
  const at = (id: string, daysAgo: number, cwd?: string) =>
    home.session("claude", { id, cwd, start: Date.now() - daysAgo * DAY_MS, steps: [{ user: `flaky login ${id}` }] });
  at("older", 70);
  at("week", 7);
  at("elsewhere", 1, "/other");
  at("newer", 2);
  expect(await ranked(home, "flaky login")).toEqual(["newer", "week", "older", "elsewhere"]);
  expect((await ranked(home, "flaky login last week"))[0]).toBe("week");
  expect(await ranked(home, "what did we do last week")).toEqual(["week"]);
  const day = new Date(Date.now() - 70 * DAY_MS).toLocaleDateString("en-GB", { day: "numeric", month: "long" });
  expect((await ranked(home, `flaky login around ${day}`))[0]).toBe("older");
});

test.each([
  ["yesterday's crash", "2027-03-09", "2027-03-10"],
  ["on Monday", "2027-03-08", "2027-03-09"],
  ["on Friday", "2027-03-05", "2027-03-06"],
  ["late January", "2027-01-21", "2027-02-01"],
  ["in 2025", "2025-01-01", "2026-01-01"],
  ["der Fehler von gestern", "2027-03-09", "2027-03-10"],
  ["昨天的报错", "2027-03-09", "2027-03-10"],
  ["ошибка 22 февраля", "2027-02-22", "2027-02-23"],
])("%j names a time", async (query, from, to) => {
  const time = await timeNamedIn(query, new Date(2027, 2, 10, 12).getTime());
  expect(time.spanIn(2027).map((one) => new Date(one).toLocaleDateString("sv"))).toEqual([from, to]);
});

test.each([
  ["last week", "letzte Woche|la semaine dernière|la semana pasada|semana passada|на прошлой неделе|geçen hafta"],
  ["last week", "先週のバグ|上周的报错|上週|지난주에"],
  ["last month", "letzten Monat|le mois dernier|el mes pasado|mês passado|先月|上个月|지난달|geçen ay"],
  ["last year", "letztes Jahr|l'année dernière|в прошлом году|去年|작년"],
  ["yesterday", "le bug d'hier|ayer|ontem|вчера|昨日のバグ|어제|dün"],
  ["today", "this morning|aujourd’hui|오늘"],
  ["2 days ago", "vorgestern|avant-hier|позавчера|一昨日|前天"],
  ["3 days ago", "vor 3 Tagen|il y a trois jours|hace 3 días|há 3 dias|3 дня назад|3日前|三天前|3일 전|3 gün önce"],
  ["2 weeks ago", "vor zwei Wochen|две недели назад|2週間前|两周前|iki hafta önce"],
  ["1 month ago", "месяц назад|hace un mes|1ヶ月前|一个月前|한 달 전"],
  ["22 February", "22. Februar|22 février|22 de febrero|22 de fevereiro|2月22日|2월 22일|22 Şubat'ta"],
  ["22 April 2025", "22. April 2025|22 de abril de 2025|2025年4月22日"],
  ["in February", "im Februar|en février|em fevereiro|в феврале|2月"],
  ["on Friday", "am Freitag|vendredi|el viernes|в пятницу|金曜日|周五|금요일|cuma"],
])("%j is the time that %j name", async (english, translations) => {
  const span = async (query) => (await timeNamedIn(query, new Date(2027, 2, 10, 12).getTime()))?.spanIn(2027);
  const expected = await span(english);
  expect(expected).toHaveLength(2);
  for (const query of translations.split("|")) expect([query, await span(query)]).toEqual([query, expected]);
});

test.each([
  "why may it fail",
  "port 8080",
  "version 1.2.3",
  "hier ist der Fehler",
  "redundant hierarchy",
  "mars rover",
])("%j names no time", async (query) => {
  expect(await timeNamedIn(query)).toBeUndefined();
});

test("what was rewound, or is in a recap, ranks below the live branch", async () => {
  using home = busyHome();
  home.add("live", { reply: "try the walrus cache" });
  home.add("rewound", { user: "go" }, { reply: "try the walrus cache" }, { rewind: 1 }, { user: "other" });
  home.add("recapped", { recap: "try the walrus cache" });
  const [first, ...others] = (await hits(home, "walrus caches")).map(({ session, aside }) => [session.id, aside]);
  expect([first, others.sort()]).toEqual([
    ["live", null],
    [
      ["recapped", "recap"],
      ["rewound", "branch"],
    ],
  ]);
});

test("a hit in a subagent's run lists its parent and says where it is", async () => {
  using home = busyHome();
  const [parent, run] = [home.add("parent"), home.add("agent-a1", { reply: "a race condition" })];
  home.write(parent.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl"), readFileSync(run.path));
  rmSync(run.path);
  for (const query of ["race condition", "racing conditions"])
    expect(await hits(home, query)).toMatchObject([
      { session: { id: "parent" }, place: { run: "agent-a1", message: 1 } },
    ]);
});

test("a fork's inherited history is one hit, in the session where it began", async () => {
  using home = busyHome();
  const original = home.add("original", { reply: "the walrus cache" });
  const fork = home.add("fork");
  writeFileSync(fork.path, readFileSync(original.path, "utf8").replaceAll('"original"', '"fork"'));
  const timestamp = new Date().toISOString();
  appendFileSync(fork.path, jsonl({ type: "user", uuid: "own", timestamp, message: { content: "now narwhals" } }));
  expect([await ranked(home, "walrus"), await ranked(home, "narwhal")]).toEqual([["original"], ["fork"]]);
  expect(await ranked(home, "walrus", { exact: true })).toEqual(["fork", "original"]);
});

test.each(["cw", "crossweave", "history"])(
  "the traffic of cw's MCP server, named %j, is not searched",
  async (server) => {
    using home = new TempHome();
    const { path } = home.session("claude", "look it up");
    const call = { type: "tool_use", id: "c", name: `mcp__${server}__search-sessions`, input: { query: "zeppelin" } };
    const result = { type: "tool_result", tool_use_id: "c", content: quoted("Matching sessions", "a zeppelin") };
    appendFileSync(
      path,
      jsonl({ type: "assistant", message: { content: [call] } }, { type: "user", message: { content: [result] } }),
    );
    expect(await hits(home, "zeppelin")).toEqual([]);
  },
);

test("forget takes a session's words out of the index, those of its earlier blocks too", async () => {
  using home = busyHome();
  const session = home.add("private", { user: "the quokka affair" });
  for (let turn = 0; turn < 12; turn++) {
    await ranked(home, "quokka");
    session.add({ user: `more on wombat${"s".repeat(turn)}` });
  }
  expect(JSON.stringify(snapshot(home.path(".cache")))).toContain("quokka");
  await home.cw("forget", "private", "-y");
  expect(JSON.stringify(snapshot(home.path(".cache")))).not.toMatch(/quokka|wombat/);
  expect(await ranked(home, "stylesheets")).toHaveLength(1);
});

test.each(['"postgres"', "postgres?", "postgress", "postgress migration"])(
  "%s still finds the session that has the word only in tool output",
  async (query) => {
    using home = busyHome();
    home.add("asked", { user: "Plan the postgres migration" });
    home.add("seen", { run: "make", output: "postgres migration finished" });
    expect(await ranked(home, query)).toEqual(["asked", "seen"]);
  },
);

test.each(["la semana pasada", "la semaine dernière", "на прошлой неделе", "上周"])(
  "%s alone lists the sessions of that time",
  async (query) => {
    using home = new TempHome();
    home.session("claude", { id: "then", start: Date.now() - 7 * DAY_MS, steps: [{ user: "tidy up" }] });
    home.session("claude", { id: "earlier", start: Date.now() - 60 * DAY_MS, steps: [{ user: "begin" }] });
    expect(await ranked(home, query)).toEqual(["then"]);
  },
);
