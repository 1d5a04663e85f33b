import { runCli } from "./cli/router";

// Setting the code, rather than calling exit, lets a slow pipe drain.
if (Bun.isMainThread) process.exitCode = await runCli(process.argv.slice(2));
// Workers start from this file too, so that the binary needs no second entry point. Their own argv says which kind.
else if (process.argv[2] === "picker") (await import("./tui/work/serve")).serveTasks();
else (await import("./catalog/jobs")).serveJobs();
