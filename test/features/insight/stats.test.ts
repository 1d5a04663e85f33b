import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";

function busyHome() {
  const home = new TempHome();
  for (const path of ["work/api", "play/api"]) home.write(`${path}/.git/HEAD`, "ref: refs/heads/main\n");
  const add = (tool, cwd, time, turns) => {
    const steps = Array.from({ length: turns }, (_, turn) => [{ user: `step ${turn}` }, { reply: "Done." }]).flat();
    home.session(tool, { cwd: home.mkdir(cwd), start: Date.parse(time), steps });
  };
  add("claude", "work/api", "2026-03-01T10:00Z", 2);
  add("codex", "work/api/src", "2026-03-01T20:00Z", 3);
  add("claude", "play/api", "2026-03-05T10:00Z", 1);
  return home;
}

test("sessions are counted by tool, project, directory and day", async () => {
  using home = busyHome();
  expect(await home.json("stats")).toMatchObject({
    sessions: 3,
    turns: 6,
    tools: [
      { tool: "claude", sessions: 2, turns: 3 },
      { tool: "codex", sessions: 1, turns: 3 },
    ],
    projects: [
      { root: home.path("work/api"), name: "api", git: true, sessions: 2, turns: 5 },
      { root: home.path("play/api"), name: "api", git: true, sessions: 1, turns: 1 },
    ],
    directories: { length: 3 },
    days: [
      { day: "2026-03-05", sessions: 1, turns: 1, tools: { claude: 1 } },
      { day: "2026-03-01", sessions: 2, turns: 5, tools: { claude: 1, codex: 1 } },
    ],
  });
});

test("days are local", async () => {
  using home = busyHome();
  const { stdout } = await home.run(["stats", "--json"], { env: { TZ: "Asia/Tokyo" } });
  expect(JSON.parse(stdout).days.map(({ day }) => day)).toEqual(["2026-03-05", "2026-03-02", "2026-03-01"]);
});

test("--limit cuts the tables and leaves the totals whole", async () => {
  using home = busyHome();
  const { stdout } = await home.cw("stats", "--limit", "1");
  expect(stdout).toMatch(/^total +3 +6 +2026-03-01 +2026-03-05$/m);
  expect(stdout).toMatch(/^PROJECT.*\n~.work.api +2 +5 .*\n\n/m);
  expect(stdout).toMatch(/^DAY.*\n2026-03-05 +1 +1 +claude\n/m);
});

test("directories get a table only where they differ from projects", async () => {
  using home = busyHome();
  expect((await home.cw("stats")).stdout).toContain("DIRECTORY");
  expect((await home.cw("stats", "--tool", "claude")).stdout).not.toContain("DIRECTORY");
});

test("an empty home has only a total", async () => {
  using home = new TempHome();
  expect((await home.cw("stats")).stdout).toMatch(/^TOOL.*\ntotal +0 +0 +- +-\n$/);
});
