// Shows cw on a made-up home. With arguments, as in `npm run demo -- show 2`, it runs that command there instead.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shellQuote } from "../src/platform/process";
import { BINARY, build } from "./build";
import { writeDemoHome } from "./made-up/demo-home";

const TOUR = [[], ["search", "connection refused"], ["show", "1"], ["1", "--dry-run"]];

build();
const home = realpathSync(mkdtempSync(join(tmpdir(), "cw-demo-")));
writeDemoHome(home);
const { TERM, LANG, NO_COLOR, SystemRoot } = process.env;
// With no PATH, the demo can start no real agent.
const options = {
  cwd: join(home, "projects", "shop-api"),
  env: { HOME: home, USERPROFILE: home, TERM, LANG, NO_COLOR, SystemRoot, CW_BACKGROUND: "off" },
};
const asked = process.argv.slice(2);
process.on("SIGINT", () => {});
try {
  if (asked.length > 0) Bun.spawnSync([BINARY], options);
  for (const args of asked.length > 0 ? [asked] : TOUR) {
    console.log(`\n$ ${["cw", ...args.map(shellQuote)].join(" ")}`);
    await Bun.spawn([BINARY, ...args], { ...options, stdio: ["inherit", "inherit", "inherit"] }).exited;
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
