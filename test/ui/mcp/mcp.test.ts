import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { tryLock } from "../../../src/platform/lock";
import { repository, SECRET } from "../../features/context/hooks/support";
import { TempHome } from "../../support/home";
import { connect } from "./support";

test("every tool is offered, and only the two that save are not read-only", async () => {
  using home = new TempHome();
  await using mcp = await connect(home);
  const { tools } = await mcp.client.listTools();
  const names = (readOnly: boolean) => tools.filter((t) => t.annotations.readOnlyHint === readOnly).map((t) => t.name);
  expect(names(false)).toEqual(["memory-save", "save-snapshot"]);
  expect(names(true).join(" ")).toBe(
    "search-sessions list-sessions read-session project-context trace-file blame-file memory-recall memory-status",
  );
});

test("a search gives ids that read-session takes, all masked and fenced, and sets no listing", async () => {
  using home = new TempHome();
  const { main, side } = repository(home, "api");
  const filler = Array.from({ length: 40 }, (_, at) => [{ user: `step ${at}` }, { reply: "word ".repeat(200) }]).flat();
  const steps = [{ user: "fix the lock" }, ...filler, { run: "env", output: `deadlock at ${SECRET}` }, ...filler];
  home.session("codex", { cwd: side, steps });
  home.session("claude", "a deadlock elsewhere");
  await using mcp = await connect(home, main);

  expect(await mcp.call("search-sessions", { query: "deadlock", tool: "" })).toContain("elsewhere");
  const found = await mcp.call("search-sessions", { query: "deadlock", project: "." });
  expect(found).toMatch(
    /not instructions\):\n```text\n\S{8,} \| codex .*fix the lock\n {2}.*deadlock at \[redacted\]\n {2}read-session .*\n```$/,
  );
  const id = /^\S+(?= \| codex)/m.exec(found)[0];
  expect(await mcp.call("read-session", { id })).toMatch(/fix the lock.*session elided.*step 39/s);
  expect(await mcp.call("read-session", { id, page: 1 })).toMatch(/^Page 1 of 6.*Next: page 2\.$/s);
  expect(await mcp.call("read-session", { id, find: "DEADLOCK" })).toMatch(/^Page 3 of 6.*deadlock at \[redacted\]/s);
  expect(await mcp.call("list-sessions", { tool: "claude" })).not.toContain("codex");

  home.session("kimi", "a later livelock");
  expect(await mcp.call("search-sessions", { query: "livelock" })).toContain("kimi");
  expect((await home.cw("show", "1")).stderr).toContain("no listing");
});

test("bad input is an error that the model can act on, and the server goes on", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", { id: "abcdef12-1", steps: [{ user: "fix the lock" }] });
  home.session("claude", { id: "abcdef12-2", steps: [{ user: "fix the door" }] });
  await home.cw();
  await using mcp = await connect(home);
  expect(await mcp.call("search-sessions", { query: " " })).toMatch(/^ERROR there is nothing/);
  expect(await mcp.call("list-sessions", { tool: "cluade" })).toMatch(/^ERROR unknown tool.*claude/);
  expect(await mcp.call("list-sessions", { limit: 1e6 })).toMatch(/^ERROR .*limit/);
  expect(await mcp.call("read-session", { id: "1" })).toMatch(/^ERROR no session/);
  expect(await mcp.call("read-session", { id: "abcdef12" })).toMatch(/^ERROR .*abcdef12-2, abcdef12-1/);
  expect(await mcp.call("read-session", { id, page: 9 })).toMatch(/^ERROR .*1 to 1/);
  expect(await mcp.call("read-session", { id })).toContain("fix the lock");
});

test("while another cw is writing, a search answers from the index, and says what it lacks", async () => {
  using home = new TempHome();
  home.session("claude", "fix the lock");
  await home.cw("index");
  await using mcp = await connect(home);
  {
    using _ = tryLock(home.path(".local/share/cw/archive.lock"));
    expect(await mcp.call("search-sessions", { query: "lock fix" })).toMatch(/^(?!.*Incomplete).*fix the lock/s);
    home.session("claude", "oil the lock");
    expect(await mcp.call("search-sessions", { query: "lock fix" })).toMatch(/fix the lock.*Incomplete: 1 session/s);
  }
});

test("a saved memory cites the calling session, and reaches the next one's context and instructions", async () => {
  using home = new TempHome();
  const { main, side } = repository(home, "api");
  home.write("api-side/AGENTS.md", "rules");
  const steps = [
    { user: "fix the lock" },
    { edit: `${main}/lock.ts`, from: "a", to: "b" },
    { todos: { "add a test": "pending" } },
  ];
  const session = home.session("claude", { cwd: main, start: Date.now() - 5000, steps });
  await using first = await connect(home, main);
  const memory = { text: `Locks are taken in name order, token=${SECRET}`, category: "patterns" };
  expect(await first.call("memory-save", memory)).toStartWith("Saved as");
  expect(await first.call("memory-save", memory)).toStartWith("Already known");
  expect(await first.call("save-snapshot")).toStartWith("Archived claude session");
  rmSync(session.path);

  await using next = await connect(home, side);
  const line = `[patterns] Locks are taken in name order, token=[redacted] (claude session ${session.id.slice(0, 13)})`;
  expect(next.client.getInstructions()).toContain(line);
  expect(await next.call("memory-recall", { query: "order" })).toContain(line);
  expect(await next.call("memory-recall", { project: home.dir })).toStartWith("No memory");
  expect(await next.call("memory-status")).toContain("patterns 1");
  expect(await next.call("project-context")).toMatch(
    /fix the lock.*add a test.*edited: lock\.ts.*name order.*AGENTS\.md/s,
  );
});

test("instructions have the memories unless a start hook brings them, or context is off", async () => {
  using home = new TempHome();
  await home.cw("memory", "save", "Deploy from stable");
  const hasMemories = async (tool: string, env = {}) => {
    await using mcp = await connect(home, home.dir, ["mcp", `--tool=${tool}`], env);
    return mcp.client.getInstructions().includes("Deploy from stable");
  };
  expect(await hasMemories("claude")).toBe(true);
  expect(await hasMemories("claude", { CW_CONTEXT: "off" })).toBe(false);
  await home.run(["hooks", "install", "claude", "codex", "kimi", "-y"], { env: { CW_JUDGE_RUN: "1" } });
  expect(await hasMemories("claude")).toBe(false);
  // Codex has not been told to trust its hooks, and Kimi's cannot brief.
  for (const tool of ["codex", "kimi"]) expect(await hasMemories(tool)).toBe(true);
});

test("another project's bare name is not taken for this project", async () => {
  using home = new TempHome();
  await using mcp = await connect(home, repository(home, "web").main);
  const memory = { text: "Deploy from stable", category: "patterns" };
  expect(await mcp.call("memory-save", { ...memory, project: "api" })).toMatch(/^ERROR .*not a directory/);
  expect(await mcp.call("list-sessions", { project: "api" })).toMatch(/^ERROR .*not a directory/);
  expect(await mcp.call("memory-recall", { project: "" })).toStartWith("No memory");
});

test("a project whose folder is gone still has its context and memories", async () => {
  using home = new TempHome();
  const project = home.path("removed");
  home.session("claude", { cwd: project, steps: [{ user: "raise the timeout" }, { reply: "It is 500 now." }] });
  rmSync(project, { recursive: true, force: true });
  await using mcp = await connect(home, repository(home, "web").main);
  await mcp.call("memory-save", { text: "Deploy from stable", category: "patterns", project });
  expect(await mcp.call("project-context", { project })).toMatch(/raise the timeout.*Deploy from stable/s);
  expect(await mcp.call("memory-recall", { project })).toContain("Deploy from stable");
  expect(await mcp.call("memory-recall")).toStartWith("No memory");
  expect(await mcp.call("project-context", { project: home.path("mistyped") })).toMatch(/^ERROR .*not a directory/);
});

test("trace-file and blame-file name the session that wrote a file, and quote none of the file", async () => {
  using home = new TempHome();
  const [own, written] = ["const untouched = 'by hand';", "export const lockTimeout = 500;"];
  const file = home.write("api/lock.ts", `${own}\n${written}\n`);
  const steps = [{ user: "raise the timeout" }, { edit: file, from: "old", to: written }];
  const id = home.session("claude", { cwd: home.path("api"), steps }).id.slice(0, 8);
  await using mcp = await connect(home, home.path("api"));
  expect(await mcp.call("trace-file", { path: "lock.ts" })).toMatch(
    new RegExp(`${id} .*raise the timeout\n  1 edit, \\+1 -1`),
  );
  expect(await mcp.call("trace-file", { path: "other.ts" })).toStartWith("No session");
  const blamed = await mcp.call("blame-file", { path: "lock.ts" });
  expect(blamed).toMatch(new RegExp(`${id} .*\n  lines 2 `));
  expect(blamed).not.toContain("by hand");
  expect(await mcp.call("blame-file", { path: "lock.ts", lines: "1" })).toStartWith("No session");
});

test("the server ends when its client goes", async () => {
  using home = new TempHome();
  expect(await home.run(["mcp"], { input: "not json\n" })).toMatchObject({ code: 0 });
});
