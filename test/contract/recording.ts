// This records docs/images/tour.svg: `npm run docs:recording`. The sessions are made up, and the agents are the real ones.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/build";
import { writeBusyHome } from "../../scripts/made-up/busy-home";
import { binary } from "../support/binary";
import { Film } from "../support/film";
import { TerminalRun } from "../support/terminal";
import { claude } from "./agents/claude";
import { codex } from "./agents/codex";
import { DOWN, ENTER } from "./scenes";
import { World } from "./world";

const QUIET_MS = 700;
const LAST_WORDS = "alert when the queue backs up";

await using world = await World.startIn("projects/shop-api", claude, codex);
const { home, project } = world;
const { path } = writeBusyHome(home.dir).webhooks;
// Claude Code remarks on a model that it does not know.
home.write(path, home.read(path).replaceAll('"claude-sonnet"', '"claude-sonnet-4-6"'));
symlinkSync(binary(), join(home.mkdir(home.bin), "cw"));
await world.cw("index");

const env = { PS1: "\\[\\e[32m\\]$\\[\\e[0m\\] ", COLORTERM: "truecolor", PATH: `${home.bin}:${home.env.PATH}` };
using shell = new TerminalRun(home, ["--norc"], { program: "/bin/bash", cols: 124, rows: 28, cwd: project, env });
shell.emulator.onData((answer) => shell.type(answer));
/** The questions that an agent asks on its first start are answered, and left out of the film. */
const dialogs = new Set([claude, codex].flatMap((agent) => agent.dialogs ?? []));
const film = new Film(shell.emulator);

/** Sends keys, and shoots once the screen shows a text and has come to rest. */
async function press(keys: string, seconds: number, shown = /^/) {
  shell.type(keys);
  await shell.waitUntil(() => {
    for (const dialog of dialogs)
      if (dialog[0].test(shell.screen) && dialogs.delete(dialog)) setTimeout(() => shell.type(dialog[1]), QUIET_MS);
    return shown.test(shell.screen);
  }, `${shown} never appeared`);
  for (let before = ""; before !== shell.screen; await Bun.sleep(QUIET_MS)) before = shell.screen;
  if (seconds > 0) film.shoot(seconds);
}

async function type(text: string) {
  for (const key of text) await press(key, 0.11);
}

film.caption = "1  Search all that you and your agents have said";
await press("", 0.6, /\$/);
await type("cw ui");
await press(ENTER, 1.6, /18 sessions/);
await press(DOWN, 1.2);
await type("gateway timeout");
const still = film.length;
await press("", 3, /What do they have in common/);

film.caption = "2  Enter resumes it in Claude Code, in its own directory";
await press("", 1);
await press(ENTER, 3.5, new RegExp(`Claude Code[\\s\\S]*${LAST_WORDS}`));
await press("/exit", 0);
await press(ENTER, 0, /\$ ?$/);

film.caption = "3  Or hand it to Codex, history and all";
await press(`clear${ENTER}`, 0.8, /^\$ ?$/);
await type("cw 1 codex");
await press(ENTER, 5, new RegExp(LAST_WORDS));

await Bun.write(
  join(ROOT, "docs", "images", "tour.svg"),
  film.toSvg("A search, a resume and a handoff with cw", still),
);
