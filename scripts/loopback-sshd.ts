// This starts a real sshd on a free loopback port, for the tests and the benchmark. It serves one made-up home.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../src/platform/process";

const SSHD = Bun.which("sshd", { PATH: `${process.env.PATH}:/usr/sbin` });
const SSH = Bun.which("ssh");

export const hasSshd = process.platform !== "win32" && SSHD !== null && SSH !== null;

function keyAt(path: string): string {
  if (!existsSync(path)) Bun.spawnSync(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path]);
  return path;
}

export function freePort(): number {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  return port;
}

/**
 * A `SshClient` is the client's side: an `ssh` in `bin` that reads none of the user's files and reaches only the
 * aliases added here.
 */
export class SshClient {
  readonly key: string;
  private readonly config: string;
  private readonly hosts = new Map<string, string>();

  constructor(
    readonly folder: string,
    bin: string,
  ) {
    for (const path of [folder, bin]) mkdirSync(path, { recursive: true });
    this.key = keyAt(join(folder, "client-key"));
    this.config = join(folder, "ssh_config");
    this.writeConfig();
    const script = `#!/bin/sh\nexec ${SSH} -F ${shellQuote(this.config)} "$@"\n`;
    writeFileSync(join(bin, "ssh"), script, { mode: 0o755 });
  }

  addHost(alias: string, port: number, ...settings: string[]): void {
    this.hosts.set(alias, [`Host ${alias}`, `Port ${port}`, ...settings].join("\n"));
    this.writeConfig();
  }

  private writeConfig(): void {
    const shared = [
      "Host *",
      "HostName 127.0.0.1",
      `Port ${freePort()}`,
      `IdentityFile ${this.key}`,
      "IdentitiesOnly yes",
      "IdentityAgent none",
      "UserKnownHostsFile /dev/null",
      "GlobalKnownHostsFile /dev/null",
      "StrictHostKeyChecking no",
      "KexAlgorithms curve25519-sha256",
      "LogLevel ERROR",
    ];
    writeFileSync(this.config, `${[...this.hosts.values(), ...shared].join("\n")}\n`);
  }
}

export interface Sshd extends Disposable {
  port: number;
}

/** `env` is what its sessions get, HOME and SHELL among them. `settings` win over the defaults. */
export async function startSshd(
  client: SshClient,
  env: Record<string, string>,
  settings: string[] = [],
): Promise<Sshd> {
  // As root, sshd insists on this empty folder, which its service would have made.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const port = freePort();
  const [config, log] = ["conf", "log"].map((kind) => join(client.folder, `sshd-${port}.${kind}`)) as [string, string];
  const variables = Object.entries(env).map(([name, value]) => `"${name}=${value}"`);
  const lines = [
    ...settings,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${keyAt(join(client.folder, "host-key"))}`,
    `AuthorizedKeysFile ${client.key}.pub`,
    `SetEnv ${variables.join(" ")}`,
    // sshd takes the directory and the shell from the real account. Without SHLVL, bash reads .bashrc as under sshd.
    'ForceCommand cd "$HOME" && exec env -u SHLVL "$SHELL" -c "$SSH_ORIGINAL_COMMAND"',
    "PasswordAuthentication no",
    "PermitUserRC no",
    "StrictModes no",
    "UsePAM no",
    "MaxStartups 100",
    "PidFile none",
  ];
  writeFileSync(config, `${lines.join("\n")}\n`);
  writeFileSync(log, "");
  const child = Bun.spawn([SSHD as string, "-D", "-f", config, "-E", log], { env: {}, stderr: "ignore" });
  while (!readFileSync(log, "utf8").includes("Server listening")) {
    if (child.exitCode !== null) throw new Error(`sshd did not start: ${readFileSync(log, "utf8")}`);
    await Bun.sleep(10);
  }
  return { port, [Symbol.dispose]: () => child.kill() };
}

/** Starts a host that takes the connection and then says nothing. */
export function startSilentHost(): Sshd {
  const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  return { port: server.port, [Symbol.dispose]: () => server.stop(true) };
}
