// This runs before the tests, and keeps every one of them away from the real home and its credentials.
import { afterAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const home = mkdtempSync(join(tmpdir(), "cw-preload-"));
for (const name of Object.keys(process.env)) {
  if (/^(XDG|CW|CROSSWEAVE|CLAUDE|CODEX|ANTHROPIC|OPENAI)_|_(KEY|TOKEN)$/.test(name)) delete process.env[name];
}
process.env.HOME = process.env.USERPROFILE = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
