import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { inTwoTerminals, withBuriedHit, withRun } from "../../support/places";
import { connect } from "./support";

test("read-session opens at a hit with the arguments that search-sessions gives", async () => {
  using home = new TempHome();
  withBuriedHit(home);
  withRun(home, [{ run: "make", output: `${"a line\n".repeat(900)}a race condition\n${"a line\n".repeat(900)}` }]);
  inTwoTerminals(home);
  await using mcp = await connect(home);
  const follow = async (query) => {
    const found = await mcp.call("search-sessions", { query });
    return [found, await mcp.call("read-session", JSON.parse(/read-session (\{.*)/.exec(found)[1]))].join("\n=====\n");
  };
  expect(await follow("pelican migartion")).toMatch(/instead of "migartion".*=====\nPage 3 .*migration failed/s);
  expect(await follow("race condition")).toMatch(
    /\[in a subagent's run\].*=====.*a race condition.*is a subagent's run/s,
  );
  expect(await follow("walrus")).toMatch(/\[on another branch\].*=====.*walrus.*tusks.*is another branch/s);
});

test("find folds text, and goes on to a session's runs and other branches", async () => {
  using home = new TempHome();
  const [parent, branched] = [withRun(home, [{ reply: "a race condition" }]), inTwoTerminals(home)];
  parent.add({ reply: "Die Straße" });
  await using mcp = await connect(home);
  const find = ({ id }, text) => mcp.call("read-session", { id, find: text });
  expect(await find(parent, "STRASSE")).toContain("Die Straße");
  expect(await find(parent, "race condition")).toMatch(/"id":"agent-a1".*a race condition/s);
  expect(await find(branched, "tusks")).toMatch(/"branch":4.*It leaks tusks/s);
  expect(await find(branched, "race condition")).toStartWith("ERROR");
});

test("search-sessions takes exact and in", async () => {
  using home = new TempHome();
  home.session("claude", { steps: [{ user: "migrate it" }, { reply: "a migration" }] });
  await using mcp = await connect(home);
  expect(await mcp.call("search-sessions", { query: "migrations", in: "replies" })).toContain("a migration");
  for (const input of [
    { query: "migrations", exact: true },
    { query: "migration", in: "tools" },
  ])
    expect(await mcp.call("search-sessions", input)).toBe("No session matches.");
});

test("an answer that corrects a typo and has no hits is not found by the next search", async () => {
  using home = new TempHome();
  const session = home.session("claude", "plan the migration");
  await using mcp = await connect(home);
  const answer = await mcp.call("search-sessions", { query: "migartion", tool: "codex" });
  expect(answer).toMatch(/No session matches.*instead of "migartion"/s);
  session.add({ run: "ask", output: answer });
  expect(await home.json("search", "migartion")).toMatchObject([{ match: "words", where: "user" }]);
});
