import { runCli } from "./ui/cli/router";

/** Workers start from this file too, so that the binary needs no second entry point. Their argv says which kind. */
async function serve(): Promise<void> {
  const port = globalThis as unknown as Worker;
  // A message that arrives while nothing listens is lost, and one may while the worker's code is loading.
  const early: MessageEvent[] = [];
  port.onmessage = (message) => early.push(message);
  if (process.argv[2] === "picker") (await import("./ui/tui/work/serve")).serveTasks();
  else if (process.argv[2] === "checks") (await import("./platform/stat-queue")).serveChecks();
  else (await import("./catalog/ingest/jobs")).serveJobs();
  for (const message of early) port.onmessage(message);
}

/** Started through a link called cb, the binary is `cw cb`. */
function commandLine(): string[] {
  const args = process.argv.slice(2);
  return /(^|[\\/])cb(\.exe)?$/i.test(process.argv0) ? ["cb", ...args] : args;
}

// Setting the code, rather than calling exit, lets a slow pipe drain.
if (Bun.isMainThread) process.exitCode = await runCli(commandLine());
else await serve();
