import { expect, test } from "bun:test";
import { TempHome } from "../support/home";

const FAULTS = [
  ["from a later version", '{"version":2,"stores":["~/elsewhere"]}', "is from a newer cw; run cw update"],
  ["cut short", '{"version":1,"files":["~/else', "is damaged"],
  ["empty", "", "is damaged"],
  ["null", "null", "is damaged"],
  ["of another shape", '{"version":1,"files":"x","names":[],"summaries":3,"added":{}}', "is damaged"],
];

test.each(FAULTS)("a project-stores.json that is %s is reported and left as it is", async (_, text, message) => {
  using home = new TempHome();
  const path = home.write(".local/share/cw/project-stores.json", text);
  home.write("app/.aider.chat.history.md", "# aider chat started at 2026-09-21 10:00:00\n\n#### add retry\n\nDone.\n");
  for (const command of [["sessions"], ["search", "retry"]]) {
    const { stdout, stderr, code } = await home.run(command, { cwd: home.path("app") });
    expect({ stdout, code }).toEqual({ stdout: expect.stringContaining("add retry"), code: 0 });
    expect(stderr).toContain(`project-stores.json ${message}`);
    expect(home.read(path)).toBe(text);
  }
});

test.each(FAULTS)("a names.json or setup.json that is %s is refused and left as it is", async (_, text, message) => {
  using home = new TempHome();
  home.write(".aider.chat.history.md", "# aider chat started at 2026-09-21 10:00:00\n\n#### add retry\n\nDone.\n");
  home.mkdir(".claude");
  const [{ id }] = await home.json("sessions");
  const writers = { "names.json": ["rename", id, "Retries"], "setup.json": ["setup", "--yes"] };
  for (const [name, command] of Object.entries(writers)) {
    const path = home.write(`.local/share/cw/${name}`, text);
    expect(await home.cw(...command)).toMatchObject({ stderr: expect.stringContaining(`${name} ${message}`), code: 1 });
    expect(home.read(path)).toBe(text);
  }
});
