import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { tryLock } from "../../../src/platform/lock";
import { branchOf } from "../../../src/session/turn-tree";
import { Background } from "../../support/background";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { inTwoTerminals, withBuriedHit, withRun } from "../../support/places";
import { TerminalRun } from "../../support/terminal";

const posix = test.skipIf(onWindows);
const texts = ({ messages }) => messages.map(({ text }) => text);

describe("cw show after a search", () => {
  test("opens at the hit, and any option gives the session as it would without one", async () => {
    using home = new TempHome();
    const { id } = withBuriedHit(home);
    expect((await home.cw("show", id)).stdout).not.toContain("migration");
    const [{ place }] = await home.json("search", "pelican migrations");
    const { stdout } = await home.cw("show", "1");
    expect(stdout).toMatch(
      /The hit is in turn 60 of 100\..*question 60\..*migration failed.*question 61\..*rest of the session/s,
    );
    expect(stdout.length).toBeLessThan(25_000);
    for (const flags of [["--full"], ["--json"], ["--outline"], ["--grep", "question 7."], ["--no-redact"]])
      expect(await home.cw("show", "1", ...flags)).toEqual(await home.cw("show", id, ...flags));
    const { text } = (await home.json("show", "1", "--full")).messages.find(({ seq }) => seq === place.message);
    expect(text.slice(place.start, place.end)).toBe("pelican migration");
    await home.cw();
    expect((await home.cw("show", "1")).stdout).not.toContain("The hit");
  });

  posix("has the hit on the first screen, however long its message", async () => {
    using home = new TempHome();
    const filler = "an ordinary line\n".repeat(2000);
    home.session("codex", {
      steps: [{ user: "Build it" }, { run: "make", output: `${filler}segfault here\n${filler}` }],
    });
    await home.cw("search", "segfault");
    using run = new TerminalRun(home, ["show", "1"], { env: { PAGER: "head -23" } });
    expect(await run.waitFor("segfault here")).toMatch(/Build it.*make.*chars trimmed/s);
  });

  test("opens a subagent's run, and says so", async () => {
    using home = new TempHome();
    const parent = withRun(home, [{ reply: "There is a race condition." }]);
    expect((await home.cw("search", "race condition")).stdout).toMatch(
      /review the queue\n.*\[in a subagent's run\] There/,
    );
    expect((await home.cw("show", "1")).stdout).toMatch(
      /run under "review the queue".*cw show agent-a1 --full.*race condition/s,
    );
    const whole = await home.cw("show", "1", "--json");
    expect([JSON.parse(whole.stdout).id, whole.stderr]).toEqual([
      parent.id,
      expect.stringContaining("cw show agent-a1"),
    ]);
  });

  test("says when the session no longer has the hit there", async () => {
    using home = new TempHome();
    const session = home.session("claude", { steps: [{ user: "first" }, { reply: "a walrus" }] });
    await home.cw("search", "walrus");
    home.write(session.path, home.read(session.path).replace("a walrus", "something else"));
    expect(await home.cw("show", "1")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("something else"),
      stderr: expect.stringContaining("has changed since the search"),
    });
  });
});

describe("a session that was continued from two terminals", () => {
  const first = [
    "choose a cache",
    "There are two ways.",
    "try the first",
    "The walrus cache is in.",
    "measure the first",
    "It leaks tusks.",
  ];

  test("has both branches found, and read whole", async () => {
    using home = new TempHome();
    const { id } = inTwoTerminals(home);
    expect(await home.json("search", "narwhal")).toMatchObject([{ aside: null }]);
    expect((await home.cw("search", "walrus")).stdout).toContain("[on another branch] The walrus");
    const { stdout } = await home.cw("show", "1");
    expect(stdout).toMatch(/This is another branch.*turn 2 of 3.*--branch 2 --full.*walrus.*tusks/s);
    expect(stdout).not.toContain("narwhal");
    for (const flags of [["2"], ["4"], ["4", "--no-redact"]])
      expect(texts(await home.json("show", id, "--full", "--branch", ...flags))).toEqual(first);
    expect((await home.json("show", id, "--outline")).branches).toEqual([
      { branch: 4, turns: 3, shared: 1, lastPrompt: "measure the first" },
    ]);
    expect((await home.cw("show", id, "--outline")).stdout).toContain("--branch 4 (3 turns): measure the first");
    expect(await home.cw("show", id, "--branch", "9")).toMatchObject({ code: 1, stdout: "" });
  });

  test("numbers --turn along the branch that is read", async () => {
    using home = new TempHome();
    const { id } = inTwoTerminals(home);
    expect(texts(await home.json("show", id, "--turn", "3"))).toEqual(["measure the second", "It is quick."]);
    expect(texts(await home.json("show", id, "--turn", "3", "--branch", "2"))).toEqual(first.slice(4));
    expect(await home.cw("show", id, "--turn", "4")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("3 turns"),
    });
    for (const turn of ["0", "x", "1.5"]) expect((await home.cw("show", id, "--turn", turn)).code).toBe(2);
  });

  test("opens from a copy that does not say which turn follows which", () => {
    const messages = [1, 2, 3, 4, 5].map((turn) => ({ role: "user" as const, text: "", time: 0, turn }));
    const turns = (through) => [...branchOf({ messages, abandoned: new Set([2, 4]) }, through)].map(({ turn }) => turn);
    expect([turns(2), turns(4), turns(3)]).toEqual([
      [1, 2],
      [1, 3, 4],
      [1, 3, 5],
    ]);
  });
});

test("messages read from the store have the archive's numbers, with side files taken in along the way", async () => {
  using home = new TempHome();
  const session = home.session("claude", "first");
  home.write(session.path.replace(/\.jsonl$/, "/tool-results/a.txt"), "saved output");
  await home.cw("index");
  session.add({ user: "wrong" }, { rewind: 1 }, { user: "second" });
  const numbers = async (...flags) =>
    Object.fromEntries(
      (await home.json("show", session.id, "--full", ...flags)).messages.map(({ text, seq }) => [text, seq]),
    );
  expect(await numbers()).toEqual({ first: 0, "Done.": 1, "saved output": 2, second: 4 });
  expect(await numbers("--no-redact")).toEqual(await numbers());
});

test("a search says what it took a typo for, beside its table or its JSON", async () => {
  using home = new TempHome();
  home.session("claude", "the postgres migration");
  for (const flags of [[], ["--json"]])
    expect((await home.cw("search", "postgers", ...flags)).stderr).toBe(
      'Searched for "postgres" instead of "postgers".\n',
    );
});

describe("cw resume with words", () => {
  function twoSessions() {
    const home = new TempHome();
    home.fakeProgram("claude");
    const [best, other] = ["the flaky login test", "a login page"].map((prompt) => home.session("claude", prompt));
    return Object.assign(home, { best, other });
  }

  posix("offers the best hits, and resumes the one that is chosen", async () => {
    using home = twoSessions();
    using run = new TerminalRun(home, ["resume", "flaky login", "go on"]);
    expect(await run.waitFor("Resume which?")).toMatch(/1 .*flaky login test.*2 .*login page/s);
    run.type("2\r");
    await run.child.exited;
    expect(home.calls("claude")[0].args).toEqual(expect.arrayContaining([home.other.id, "go on"]));
    for (const answer of ["", "3"]) {
      using refused = new TerminalRun(home, ["resume", "flaky", "login"]);
      await refused.waitFor("Resume which?");
      refused.type(`${answer}\r`);
      expect(await refused.child.exited).not.toBe(0);
    }
    expect(home.calls("claude")).toHaveLength(1);
  });

  test("lists them without a terminal, and leaves references as they were", async () => {
    using home = twoSessions();
    expect(await home.cw("resume", "flaky login", "-y")).toMatchObject({
      code: 2,
      stdout: expect.stringContaining("flaky"),
    });
    expect(await home.cw("resume", "codex", "flaky login")).toMatchObject({ code: 1, stdout: "" });
    expect(await home.cw("resume", "0000dead", "flaky", "login")).toMatchObject({
      stdout: "",
      stderr: expect.stringContaining("no session has an id"),
    });
    expect(home.calls("claude")).toEqual([]);
    await home.cw("resume", "flaky login");
    await home.cw("resume", "1", "login page");
    expect(home.calls("claude")[0].args).toEqual(expect.arrayContaining([home.best.id, "login page"]));
  });
});

describe.skipIf(onWindows)("a search that cannot index everything in time", () => {
  async function halfIndexed() {
    const home = new TempHome();
    home.session("claude", "an old walrus");
    await home.cw("index");
    home.session("claude", "a new walrus");
    return home;
  }

  test("prints what it has on a terminal, and the background process does the rest", async () => {
    using home = await halfIndexed();
    await using background = new Background(home);
    {
      using _ = tryLock(home.path(".local/share/cw/archive.lock"));
      using run = new TerminalRun(home, ["search", "walrus"]);
      expect(await run.child.exited).toBe(0);
      expect(await run.waitFor("not searched yet: 1.")).toContain("an old walrus");
    }
    await background.done();
    using _ = tryLock(home.path(".local/share/cw/archive.lock"));
    expect(await home.json("search", "walrus")).toHaveLength(2);
  });

  test("has the background process build a lost index, though no store has changed", async () => {
    using home = await halfIndexed();
    await home.cw("index", "--wait");
    rmSync(home.path(".cache/crossweave/index.db"));
    await using background = new Background(home);
    using _ = tryLock(home.path(".local/share/cw/archive.lock"));
    using run = new TerminalRun(home, ["search", "walrus"]);
    await run.waitFor(/No match so far.*not searched yet: 2/s);
    expect([await run.child.exited, background.starts]).toEqual([1, 1]);
  });

  test("waits when it is piped, prints JSON or has no background process", async () => {
    using home = await halfIndexed();
    await using _ = new Background(home);
    using held = new DisposableStack();
    held.use(tryLock(home.path(".local/share/cw/archive.lock")));
    const piped = home.cw("search", "walrus");
    using json = new TerminalRun(home, ["search", "walrus", "--json"]);
    using off = new TerminalRun(home, ["search", "walrus"], { env: { CW_BACKGROUND: "off" } });
    await Promise.all([json.waitFor("waiting"), off.waitFor("waiting")]);
    await Bun.sleep(2000);
    held.dispose();
    await Promise.all([json.waitFor("a new walrus"), off.waitFor("a new walrus"), json.child.exited]);
    expect((await piped).stdout).toContain("a new walrus");
  });
});

test("a resume that finds nothing leaves the row numbers as they were", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "Fix the lock");
  await home.cw();
  expect((await home.cw("resume", "zzzzzz")).code).toBe(1);
  expect((await home.cw("show", "1")).stdout).toContain(id);
});
