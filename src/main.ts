import { runCli } from "./cli/router";

// Setting the code, rather than calling exit, lets a slow pipe drain.
process.exitCode = await runCli(process.argv.slice(2));
