import { runCli } from "./cli/router";

// Workers start from this file too, so that the binary needs no second entry point.
if (!Bun.isMainThread) (await import("./catalog/jobs")).serveJobs();
// Setting the code, rather than calling exit, lets a slow pipe drain.
else process.exitCode = await runCli(process.argv.slice(2));
