import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, xdgDir } from "../../../platform/host";
import { type Integration, inFolder } from "../../kit/integration";

export function integration(host: Host): Integration {
  const folder = join(xdgDir(host, "CONFIG"), "opencode");
  const commented = join(folder, "opencode.jsonc");
  const own = join(folder, "AGENTS.md");
  // With no AGENTS.md it reads Claude Code's instructions, which a new one would hide.
  const borrowsInstructions = !existsSync(own) && existsSync(join(host.home, ".claude", "CLAUDE.md"));
  return inFolder(folder, {
    mcp: {
      file: existsSync(commented) ? commented : join(folder, "opencode.json"),
      table: "mcp",
      entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
    },
    instructions: borrowsInstructions ? undefined : own,
  });
}
