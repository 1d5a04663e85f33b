import { type RailRow, readRail } from "../../../features/worktrees/rail";
import { formatAge, plural } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { drawsUnicode, type Palette, palette } from "../../display/colors";
import { alignColumns, clip } from "../../display/columns";
import { paint, STATE_MARKS } from "../../display/marks";
import { isGuess } from "../../display/rail";
import { defineCommand, jsonOption } from "../command";
import { outputWidth, print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { reasonsFor } from "./reasons";
import { NO_WORKTREES, projectAt, projectOption } from "./target";

const HEADER = ["  NAME", "STATE", "CHECK", "LANDING", "ORDER", "CHANGES", "OVERLAP", "SESSION"];

function cellsOf(host: Host, colors: Palette, row: RailRow): string[] {
  const { name, state, check, landing, order, ahead, uncommitted, overlap, session } = row;
  const changes = [ahead > 0 && plural(ahead, "commit"), uncommitted > 0 && `${uncommitted} uncommitted`];
  return [
    `${drawsUnicode(host) ? paint(colors, state, STATE_MARKS[state]) : " "} ${name}`,
    paint(colors, state) + (isGuess(row) ? colors.dim(" (inferred)") : ""),
    check === "none" ? "-" : paint(colors, check),
    paint(colors, landing),
    String(order ?? "-"),
    changes.filter(Boolean).join(", ") || "-",
    overlap.map((other) => other.name).join(", ") || "-",
    session ? `${session.tool}, ${formatAge(Date.parse(session.updated))}: ${session.title}` : "-",
  ];
}

async function railLines(host: Host, rows: RailRow[]): Promise<string[]> {
  const colors = await palette(host);
  const [header = "", ...body] = alignColumns([HEADER, ...rows.map((row) => cellsOf(host, colors, row))]).split("\n");
  const sections = rows.flatMap(({ project, root, obstacles, reference }, at) => [
    ...(root === rows[at - 1]?.root ? [] : [colors.bold(oneLine(`${project} (${tildePath(host, root)})`, 1000))]),
    clip(body[at] ?? "", outputWidth(host)),
    ...reasonsFor(obstacles, reference, root).map((reason) => colors.dim(`    ${oneLine(reason, 1000)}`)),
  ]);
  return [colors.dim(clip(header, outputWidth(host))), ...sections];
}

export const list = defineCommand({
  details:
    "A worktree is working, asking, finished (until you open it) or idle. The state is exact where the agent's\n" +
    "hooks run cw notify, and otherwise inferred from its tmux pane. ORDER numbers those of a project that can all\n" +
    "land now. cw ui --rail keeps it on screen.",
  options: { ...projectOption, ...jsonOption },
  examples: ["cw work list", "cw work list --cwd --json"],
  async run({ host, flags }) {
    const project = flags.cwd === undefined ? undefined : await projectAt(host, flags.cwd);
    const rows = await withCatalog(host, (catalog) => readRail(catalog, project));
    if (flags.json)
      printJson(rows.map((row) => ({ ...row, reasons: reasonsFor(row.obstacles, row.reference, row.root) })));
    else if (rows.length === 0) tell(NO_WORKTREES);
    else print((await railLines(host, rows)).join("\n"));
  },
});
