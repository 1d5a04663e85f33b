// Draws the rail as docs/images/rail.png: `bun test/features/worktrees/screenshot.ts`. It needs Chromium.
import { join } from "node:path";
import { ROOT } from "../../../scripts/build";
import { savePicture, screenHtml } from "../../ui/tui/screenshot";
import { PickerRun } from "../../ui/tui/support";
import { busyProject } from "./busy-project";

using repo = await busyProject();
const { login, limit, docs } = repo.paths;
await repo.ok("check fix-login");
for (const [event, cwd] of [
  ["stop", login],
  ["prompt", limit],
  ["ask", docs],
])
  await repo.ok(`notify ${event}`, { cwd });
using ui = new PickerRun(repo.home, ["--rail"], { cols: 100, rows: 19 });
await ui.waitFor("dark-mode");
await savePicture(screenHtml(ui.emulator), join(ROOT, "docs", "images", "rail.png"));
