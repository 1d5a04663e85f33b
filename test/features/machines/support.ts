import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasSshd, SshClient, startSshd } from "../../../scripts/loopback-sshd";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { available } from "../upkeep/support";

if (!hasSshd) console.warn("sshd is not installed, so the tests that need it are skipped");

export const RCLONE = available("rclone");

export const SECRET = `ghp_${"a1B2".repeat(9)}`;

export function namedHome(name: string) {
  const home = new TempHome();
  home.env.CROSSWEAVE_MACHINE_NAME = name;
  return home;
}

/** Gives `here` an ssh that runs its command in the other home, and passes what that prints through `filter`. */
export function reachWithoutSsh(here: TempHome, there: TempHome, filter = "cat") {
  const env = `env -i CW_BACKGROUND=off CROSSWEAVE_MACHINE_NAME=${there.env.CROSSWEAVE_MACHINE_NAME} HOME="${there.dir}" PATH="${dirname(binary())}:/usr/bin:/bin"`;
  const script = `#!/bin/sh\nPATH=/usr/bin:/bin\nfor last; do :; done\n${env} sh -c "$last" | ${filter}\n`;
  here.write(join(here.bin, "ssh"), script, 0o755);
}

/** An index as the Python crossweave writes it. */
export function pythonIndex(machine: string, sessions: object[], fields = {}) {
  const generated_at = `${new Date().toISOString().slice(0, 19)}+00:00`;
  const machine_id = Bun.MD5.hash(machine, "hex");
  return JSON.stringify({ schema: 1, machine, machine_id, generated_at, cw_version: "0.4.0", sessions, ...fields });
}

export function entry(id: string, title: string, secondsAgo = 60) {
  return { tool: "claude", id, title, cwd: "/home/ann/app", ts: Date.now() / 1000 - secondsAgo };
}

/** Lets a home sync through `box`, which is a folder in `storage`. */
export function syncThrough(home: TempHome, storage: TempHome) {
  symlinkSync(RCLONE, `${home.mkdir(home.bin)}/rclone`);
  home.write(".config/rclone/rclone.conf", `[box]\ntype = alias\nremote = ${storage.dir}\n`);
  home.write(".config/crossweave/config.json", JSON.stringify({ dumpDir: "~/dump", sync: { remote: "box:cw" } }));
}

/** Adds a turn to a Claude Code transcript that cw wrote, as the agent would. */
export function addTurn(home: TempHome, path: string, prompt: string, time: number) {
  const last = Bun.JSONL.parse(home.read(path)).findLast(({ type }) => type === "assistant");
  const [uuid, timestamp] = [crypto.randomUUID(), new Date(time).toISOString()];
  const reply = { role: "assistant", content: [{ type: "text", text: "Done." }] };
  const turn = jsonl(
    { ...last, type: "user", parentUuid: last.uuid, uuid, timestamp, message: { role: "user", content: prompt } },
    { ...last, parentUuid: uuid, uuid: crypto.randomUUID(), timestamp, message: reply },
  );
  home.write(path, home.read(path) + turn);
}

/** This machine, and others that its ssh reaches. Declare it with `using`. */
export class Fleet {
  readonly here = namedHome("desk");
  readonly client = new SshClient(this.here.path(".test-ssh"), this.here.bin);
  private readonly owned = new DisposableStack();

  async add(name: string, { cw = true, shell = "/bin/sh", settings = [] } = {}) {
    const home = this.owned.use(namedHome(name));
    home.mkdir(home.bin);
    home.write(".profile", `PATH="${home.bin}:$PATH"\n`);
    if (cw) symlinkSync(binary(), `${home.mkdir(".local/bin")}/cw`);
    const env = { HOME: home.dir, SHELL: shell, CROSSWEAVE_MACHINE_NAME: name, LANG: "C.UTF-8", CW_BACKGROUND: "off" };
    const sshd = this.owned.use(await startSshd(this.client, env, settings));
    this.client.addHost(name, sshd.port);
    return Object.assign(home, { port: sshd.port });
  }

  /** Adds a machine that this one knows, and that knows this one. */
  async addMutual(name: string) {
    const there = await this.add(name);
    symlinkSync(binary(), `${this.here.mkdir(".local/bin")}/cw`);
    const env = { HOME: this.here.dir, SHELL: "/bin/sh", CROSSWEAVE_MACHINE_NAME: "desk", CW_BACKGROUND: "off" };
    this.client.addHost("desk", this.owned.use(await startSshd(this.client, env)).port);
    symlinkSync(join(this.here.bin, "ssh"), join(there.bin, "ssh"));
    await Promise.all([this.here.cw("machines", name), there.cw("machines", "desk")]);
    return there;
  }

  [Symbol.dispose]() {
    this.owned.dispose();
    this.here[Symbol.dispose]();
  }
}
