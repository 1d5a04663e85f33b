import { expect, test } from "bun:test";
import { TempHome } from "../support/home";

const DATA = ".local/share/cw";
const idsIn = async (home: TempHome) => (await home.json("sessions")).map(({ id }) => id);

test("taking the last line out of the forgotten list brings back that session alone", async () => {
  using home = new TempHome();
  const [gone, back] = [home.session("claude", "Rotate the keys"), home.session("claude", "Fix the lock")];
  for (const { id } of [gone, back]) await home.cw("forget", id, "--yes");
  const lines = home.read(`${DATA}/forgotten.json`).split("\n");
  const edited = lines.filter((line) => !line.includes(back.id)).join("\n");
  expect(edited).toContain(`${gone.id}",\n  ]`);
  home.write(`${DATA}/forgotten.json`, edited);
  expect((await home.cw()).stderr).toBe("");
  expect(await idsIn(home)).toEqual([back.id]);
});

test.each([
  ["forgotten", "an id in place of a key", (key: string) => `{"version":1,"keys":["${key.split(":").at(-1)}"]}`],
  ["forgotten", "a second list pasted on", (key: string) => `{"version":1,"keys":[]}{"version":1,"keys":["${key}"]}`],
  ["marks", "an unknown mark", (key: string) => `{"version":1,"marks":{"${key}":"Hidden"}}`],
  ["names", "a name that is a number", (key: string) => `{"version":1,"names":{"${key}":7}}`],
  ["summaries", "a summary that is only text", (key: string) => `{"version":1,"summaries":{"${key}":"Fixed."}}`],
  ["threads", "a null link", () => '{"version":1,"copies":[null]}'],
  [
    "threads",
    "a link without its source",
    () => '{"version":1,"copies":[{"tool":"claude","id":"a","at":1,"turns":1}]}',
  ],
])("%s.json with %s is reported, and sessions are still listed", async (name, _, textFor) => {
  using home = new TempHome();
  const { id } = home.session("claude", "Fix the lock");
  home.write(`${DATA}/${name}.json`, textFor(`claude:~/.claude:${id}`));
  expect(await home.cw()).toMatchObject({
    stdout: expect.stringContaining("Fix the lock"),
    stderr: expect.stringContaining(`${name}.json is damaged`),
    code: 0,
  });
});

test.each(['{"limit": 3},\n"background": false}', '{"limit": 3}\n{"background": false}', '{"limit": 3}, {}'])(
  "settings after a brace that closes too soon are not dropped in silence: %j",
  async (text) => {
    using home = new TempHome();
    home.write(".config/crossweave/config.json", text);
    expect(await home.cw()).toMatchObject({ stderr: expect.stringContaining("more after the closing brace"), code: 1 });
  },
);

test("settings may end in a comment", async () => {
  using home = new TempHome();
  home.write(".config/crossweave/config.json", '{"limit": 3,} // for the laptop');
  expect((await home.cw("config", "get", "limit")).stdout).toBe("3\n");
});
