import { basename } from "node:path";
import { parseFilter, saveListing } from "../../../catalog/sessions";
import { type Trace, traceFile, traceJson } from "../../../features/insight/provenance/trace";
import { UsageError } from "../../../platform/errors";
import { andMore, formatAge, plural } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { palette } from "../../display/colors";
import { defineCommand, jsonOption } from "../command";
import { filterOptions, limitFrom, limitOption } from "../filters";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { sessionTable } from "../table";

const DEFAULT_ROWS = 20;
const NAMED_FILES = 3;

export function onlyPath([path = "", extra]: string[]): string {
  if (extra !== undefined) throw new UsageError(`unexpected "${extra}"`, "name one path, in quotes if it has spaces");
  return path;
}

function describe(host: Host, { edits, added, removed, lastEdit, files }: Trace): string {
  const names = files.length === 1 ? [tildePath(host, files[0] as string)] : files.map((file) => basename(file));
  const where = oneLine(names.slice(0, NAMED_FILES).join(", "));
  return `${plural(edits, "edit")}, +${added} -${removed}, last ${formatAge(lastEdit)}: ${where}${andMore(names.length - NAMED_FILES)}`;
}

export const trace = defineCommand({
  usage: "PATH",
  details:
    "PATH is a file or a folder, and need not exist any more. Every worktree of its repository counts.\n" +
    "Failed and rewound edits do not, nor do changes made by shell commands. Rows are numbered for `cw N`.",
  options: {
    ...filterOptions,
    ...limitOption,
    all: { help: `every session, not only the latest ${DEFAULT_ROWS}` },
    hidden: { help: "list subagent runs themselves" },
    ...jsonOption,
  },
  examples: ["cw trace src/lock.ts", "cw trace src/auth --since 2w"],
  run: ({ host, flags, words }) =>
    withCatalog(
      host,
      async (catalog) => {
        const limit = limitFrom(flags) ?? (flags.all ? Number.POSITIVE_INFINITY : DEFAULT_ROWS);
        const request = { ...(await parseFilter(catalog, flags)), hidden: flags.hidden, limit };
        const { traces, limited } = await traceFile(catalog, onlyPath(words), request);
        saveListing(
          host,
          traces.map(({ session }) => session),
        );
        if (flags.json) printJson(traces.map((one, at) => ({ row: at + 1, ...traceJson(one) })));
        else if (traces.length === 0) tell(`No session edited ${words[0]}.`);
        else {
          const { dim } = await palette(host);
          const rows = traces.map((one) => ({ session: one.session, detail: dim(describe(host, one)) }));
          print((await sessionTable(catalog, rows)).join("\n"));
          if (limited) tell(`The latest ${limit} are shown; --all lists every session.`);
        }
        return traces.length > 0 ? 0 : 1;
      },
      "Indexing",
    ),
});
