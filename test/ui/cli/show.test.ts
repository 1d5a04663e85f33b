import { expect, test } from "bun:test";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

function longSession(home: TempHome) {
  const turn = (at: number) => [
    { user: `question ${at}.` },
    { run: "cat log", output: `${"before\n".repeat(300)}buried ${at}.\n${"after\n".repeat(300)}` },
    { edit: `/p/file${at}.ts`, from: "a", to: "b" },
    { reply: `answer ${at}. ${"word ".repeat(60)}` },
  ];
  return home.session("claude", { steps: Array.from({ length: 100 }, (_, at) => turn(at)).flat() });
}

test("the bounded view, --full, --outline and --grep", async () => {
  using home = new TempHome();
  const { id } = longSession(home);
  const show = async (...args: string[]) => (await home.cw(id, "show", ...args)).stdout;
  const bounded = await show();
  expect(bounded).toMatch(/^# question 0\.[\s\S]*## User[\s\S]*elided[\s\S]*chars trimmed[\s\S]*answer 99\./);
  expect(bounded.length).toBeLessThan(25_000);
  expect((await show("--full")).match(/buried/g)).toHaveLength(100);
  expect(await show("--outline")).toMatch(/\n51\. question 50\.\n.*2 tool calls · edited \/p\/file50\.ts\n/);
  expect(await show("--grep", "BURIED 50.")).toContain("…\nbefore\nburied 50.\nafter\n…");
  expect((await home.cw("show", id, "--grep", "absent")).code).toBe(1);
  expect((await home.json("show", id, "--full")).messages).toHaveLength(600);
});

test.skipIf(onWindows)("a terminal gets the pager, and quitting it early is no error", async () => {
  using home = new TempHome();
  const { id } = longSession(home);
  using run = new TerminalRun(home, ["show", id, "--full"], { env: { PAGER: "head -3 | sed 's/^/paged: /'" } });
  await run.waitFor("paged: question 0.");
  expect(await run.child.exited).toBe(0);
  expect(run.screen).not.toContain("cw:");
});

test("a session is also named by TOOL:ID, or by its transcript's path", async () => {
  using home = new TempHome();
  const { id } = home.session("codex", "fix the lock");
  home.session("claude", "something else");
  const [{ path }] = await home.json("sessions", "--tool", "codex");
  for (const ref of [`codex:${id.slice(0, 8)}`, path]) {
    expect((await home.cw("show", ref)).stdout).toContain("fix the lock");
    expect((await home.json("load", "--session", ref)).sessions).toMatchObject([{ id }]);
  }
  expect(await home.cw("show", `claude:${id}`)).toMatchObject({ code: 1, stdout: "" });
  const copy = home.write("copy.jsonl", home.read(path));
  expect(await home.cw("show", copy)).toMatchObject({ code: 1, stderr: expect.stringContaining("not a transcript") });
});
