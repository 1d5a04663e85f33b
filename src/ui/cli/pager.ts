import { batches } from "../../platform/format";
import type { Host } from "../../platform/host";
import { findProgram, spawnOptions } from "../../platform/process";
import { isTerminal } from "../../platform/terminal";
import { print } from "./output";

const BATCH_CHARS = 64 << 10;

function pagerCommand(host: Host): string[] | undefined {
  const setting = (host.env.PAGER ?? "less").trim();
  const [program = "", ...args] = setting.split(/\s+/);
  if (!isTerminal(1) || !findProgram(host, program)) return undefined;
  // By convention PAGER is a shell command.
  return host.platform === "win32" ? [program, ...args] : ["/bin/sh", "-c", setting];
}

/** Prints lines as they come: through the user's pager on a terminal, and straight out otherwise. */
export async function page(host: Host, lines: Iterable<string>): Promise<void> {
  const argv = pagerCommand(host);
  if (!argv) {
    for (const batch of batches(lines, BATCH_CHARS)) print(batch);
    return;
  }
  // As git does: quit if it fits one screen, pass colours through, and leave the text on screen.
  const options = spawnOptions(host, { argv, env: { LESS: host.env.LESS ?? "FRX" } });
  const pager = Bun.spawn({ ...options, stdio: ["pipe", "inherit", "inherit"] });
  // Ctrl-C is the pager's to handle.
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  const send = async (text: string): Promise<boolean> => {
    try {
      await pager.stdin.write(text);
      await pager.stdin.flush();
      return true;
    } catch {
      return false;
    }
  };
  try {
    for (const batch of batches(lines, BATCH_CHARS)) if (pager.exitCode !== null || !(await send(`${batch}\n`))) break;
  } finally {
    await Promise.allSettled([pager.stdin.end(), pager.exited]);
    process.off("SIGINT", ignore);
  }
}
