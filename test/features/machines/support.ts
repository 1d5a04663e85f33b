import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { hasSshd, SshClient, startSshd } from "../../../scripts/loopback-sshd";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";

if (!hasSshd) console.warn("sshd is not installed, so the tests that need it are skipped");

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

  [Symbol.dispose]() {
    this.owned.dispose();
    this.here[Symbol.dispose]();
  }
}
