import { CwError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { spawnOptions } from "../../../platform/process";
import type { Source } from "../../../session/model";

const TIMEOUT_MS = 30_000;

interface Reply {
  id?: number;
  error?: { message?: string };
}

/** Codex's picker honours no other way to rename both kinds of session. This one leaves the session's age alone. */
export async function setThreadName(source: Source, name: string, host: Host): Promise<void> {
  const options = spawnOptions(host, {
    argv: ["codex", "app-server"],
    cwd: source.root,
    env: { CODEX_HOME: source.root },
  });
  const server = Bun.spawn({ ...options, stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS });
  const send = (message: object): unknown => server.stdin.write(`${JSON.stringify(message)}\n`);
  const failure = (cause: string): CwError =>
    new CwError(`codex app-server ${cause}`, "check that codex starts, and is up to date");
  try {
    send({ id: 1, method: "initialize", params: { clientInfo: { name: "cw", version: "0" } } });
    const { createInterface } = await import("node:readline");
    const { Readable } = await import("node:stream");
    for await (const line of createInterface({ input: Readable.from(server.stdout) })) {
      const reply: Reply = line.startsWith("{") ? JSON.parse(line) : {};
      if (reply.error) throw failure(`refused the new name: ${reply.error.message}`);
      if (reply.id === 2) return;
      if (reply.id !== 1) continue;
      send({ method: "initialized" });
      send({ id: 2, method: "thread/name/set", params: { threadId: source.id, name } });
    }
    throw failure("ended without an answer");
  } finally {
    server.kill();
    await server.exited;
  }
}
