import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { exec, installOld, serve } from "./support";

const PROXY = "http://127.0.0.1:7897";
const outcomes = (stdout: string) =>
  Object.fromEntries(JSON.parse(stdout).tools.map(({ tool, outcome }) => [tool, outcome]));

test("runs each installed updater, carries on after a failure, and exits with the worst code", async () => {
  using home = new TempHome();
  home.fakeProgram("claude", "process.exit(3)");
  home.fakeProgram("codex", "process.exit(7)");
  home.fakeProgram("kimi", "console.log('kimi is current')");
  home.fakeProgram("codebuddy");
  const { stdout, stderr, code } = await home.cw("update", "tools", "--json");
  expect(code).toBe(7);
  expect(stderr).toContain("kimi is current");
  expect(outcomes(stdout)).toMatchObject({ claude: "failed", kimi: "updated", step: "not-installed" });
  expect(["claude", "codex", "codebuddy"].map((name) => home.calls(name).length)).toEqual([3, 1, 0]);
  expect(home.calls("kimi").map((call) => call.args)).toEqual([["update", "--yes"]]);
});

test("a failed download that exits 0 is retried through the proxy, and only the retry", async () => {
  using home = new TempHome();
  home.fakeProgram("codex", "if (!process.env.https_proxy) console.error('curl: (18) transfer closed')");
  expect((await home.cw("update", "tools")).code).toBe(1);
  const { code } = await home.run(["update", "tools"], { env: { CROSSWEAVE_UPDATE_PROXY: PROXY, NO_PROXY: "*" } });
  expect(code).toBe(0);
  const [, direct, retry] = home.calls("codex").map(({ env }) => [env.https_proxy ?? env.HTTPS_PROXY, env.NO_PROXY]);
  expect(direct).toEqual([undefined, "*"]);
  expect(retry).toEqual([PROXY, undefined]);
});

test("a download that recovers by itself is a success", async () => {
  using home = new TempHome();
  home.fakeProgram("step", "console.error('curl: (56) reset'); console.log('installed StepCode')");
  expect((await home.cw("update", "tools")).code).toBe(0);
});

test("--check and a mistyped word run nothing", async () => {
  using home = new TempHome();
  home.fakeProgram("claude");
  expect((await home.cw("update", "tools", "--check")).stdout).toContain("would run claude update");
  expect((await home.cw("update", "tool")).code).toBe(2);
  expect(home.calls("claude")).toEqual([]);
});

test("all updates the tools even when cw's own update fails", async () => {
  using home = new TempHome();
  using server = await serve({});
  home.fakeProgram("claude");
  const { stdout, code } = await exec(home, [installOld(home), "update", "all", "--json"], { env: server.env });
  expect(code).toBe(1);
  expect(JSON.parse(stdout).error).toContain("HTTP 404");
  expect(outcomes(stdout).claude).toBe("updated");
});
