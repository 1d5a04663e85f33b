// Only a speed-up: where install scripts are turned off, the launchers compile cw on its first run.
import { rmSync, symlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { binary, compile, root } from "./binary.mjs";

// In a clone this also runs, on every install of the dependencies.
if (root.includes(`${sep}node_modules${sep}`)) {
  compile();
  // npm's commands are plain links, so they can lead straight to the binary and save Node's start-up.
  // Other package managers, and npm on Windows, write scripts that hand the launcher to Node.
  if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
    for (const launcher of ["cw.mjs", "cb.mjs"].map((name) => join(root, "scripts/package", name))) {
      rmSync(launcher);
      symlinkSync(binary, launcher);
    }
  }
}
