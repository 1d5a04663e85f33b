import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { newestThreads, parseFilter, projectOf, sessionJson } from "../../../catalog/sessions";
import { briefing, USUAL_THREADS } from "../../../features/context/briefing/briefing";
import { currentThreads } from "../../../features/context/briefing/current";
import { BUDGETS, bundleMarkdown, keepBundle, makeBundle } from "../../../features/context/load/bundle";
import { findGuardrails, guardrailsMarkdown } from "../../../features/context/load/guardrails";
import { CwError, UsageError } from "../../../platform/errors";
import { isDirectory, makePrivateDir } from "../../../platform/files";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { defineCommand, jsonOption, yesOption } from "../command";
import { filterOptions, limitFrom } from "../filters";
import { print, printJson, tell, warn } from "../output";
import { everySession, withCatalog } from "../sessions";

const DEFAULT_SESSIONS = 3;
const { cwd: _, ...sessionFilters } = filterOptions;

function directoryFrom(host: Host, [typed = ".", extra]: string[]): string {
  if (extra !== undefined) throw new UsageError(`unexpected "${extra}"`, "name one directory");
  const directory = expandPath(host, typed);
  if (!isDirectory(directory)) throw new CwError(`${directory} is not a directory`, "name a project's folder");
  return directory;
}

export const load = defineCommand({
  usage: "[DIR]",
  details:
    "It prints the project's instruction files, its briefing, and an excerpt of each of its newest sessions: the\n" +
    "opening, the latest recap and the newest turns, with marks where text was left out.",
  options: {
    limit: { value: "N", help: `how many sessions (${DEFAULT_SESSIONS})` },
    session: { value: "REF", multiple: true, help: "this session instead; repeat it for several" },
    full: { help: `${BUDGETS.full} bytes of each session` },
    summary: { help: `${BUDGETS.summary} bytes of each, as is usual unless load.mode is full` },
    ...sessionFilters,
    out: { value: "FILE", help: "write the bundle to a file" },
    write: { help: "keep it in the project's .crossweave/context.md, which git ignores" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw load", "cw load ~/code/api --limit 1 --full", "cw load --session 327e2ad9 --out context.md"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      if (flags.full && flags.summary) throw new UsageError("--full and --summary conflict", "give one of them");
      const directory = directoryFrom(host, words);
      const mode = flags.full ? "full" : flags.summary ? "summary" : (host.config.load?.mode ?? "summary");
      const filter = await parseFilter(catalog, flags);
      const wanted = { ...filter, project: filter.project ?? projectOf(directory).root };
      const sessions = await (flags.session
        ? everySession(catalog, flags.session)
        : newestThreads(catalog, { ...wanted, limit: limitFrom(flags) ?? DEFAULT_SESSIONS }));
      // Whoever names a session has been briefed, and wants that session.
      const threads = flags.session ? undefined : await currentThreads(catalog, { ...wanted, limit: USUAL_THREADS });
      const told = threads && briefing(host, wanted.project, { threads });
      for (const problem of told?.problems ?? []) warn(problem);
      const bundle = await makeBundle(catalog, directory, sessions, mode, told?.text ?? "");
      const markdown = bundleMarkdown(bundle);
      const files = flags.write ? [await keepBundle(host, directory, markdown)] : [];
      if (flags.out !== undefined) {
        const out = expandPath(host, flags.out);
        makePrivateDir(dirname(out));
        writeFileSync(out, `${markdown}\n`, { mode: 0o600 });
        files.push(out);
      }
      for (const file of files) tell(`Wrote ${tildePath(host, file)}`);
      if (flags.json) {
        const rows = bundle.sessions.map(({ session, excerpt }) => ({ ...sessionJson(session), excerpt }));
        printJson({ ...bundle, sessions: rows });
      } else if (files.length === 0) print(markdown);
    }),
});

export const guardrails = defineCommand({
  usage: "[DIR]",
  details: "AGENTS.md, CLAUDE.md and their kin, from the top of the checkout down to DIR. They outrank any transcript.",
  options: jsonOption,
  examples: ["cw guardrails", "cw guardrails packages/api --json"],
  async run({ host, flags, words }) {
    const found = findGuardrails(directoryFrom(host, words));
    if (flags.json) printJson(found);
    else print(guardrailsMarkdown(found));
  },
});
