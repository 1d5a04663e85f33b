import { join } from "node:path";
import { findAgent } from "../../../agents/registry";
import { parseFilter } from "../../../catalog/sessions";
import { mirrorFolder } from "../../../features/machines/mirror";
import { CORPUS_FILE, CORPUS_FOLDER, exportCorpus } from "../../../features/machines/transfer/export";
import { type ImportCounts, planImport, runImport } from "../../../features/machines/transfer/import";
import { CwError, UsageError } from "../../../platform/errors";
import { isDirectory, statOf } from "../../../platform/files";
import { plural } from "../../../platform/format";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { shellQuote } from "../../../platform/process";
import { defineCommand, jsonOption, looksLikeReference, yesOption } from "../command";
import { filterOptions, limitFrom, limitOption } from "../filters";
import { print, printJson, warn } from "../output";
import { withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";

/** A directory that is gone still has sessions, and is told from a REF by the slash in it. */
function refuseSession(host: Host, word: string, next: string | undefined): void {
  const ref = next !== undefined && findAgent(word) ? `${word} ${shellQuote(next)}` : looksLikeReference(word) && word;
  if (ref && !isDirectory(expandPath(host, word)))
    throw new UsageError(
      "cw export takes a directory, not a session",
      `cw show ${ref} --html > session.html writes one as a web page, and cw show ${ref} --full > session.md as Markdown`,
    );
}

export const exportCommand = defineCommand({
  usage: "[DIR]",
  details:
    "Each line is a question, its answer and the tool traffic between them. With DIR, only that directory's\n" +
    "sessions go, by default to DIR/.crossmem, which git is told to ignore. Without it, all do,\n" +
    "by default to the dumpDir.\n" +
    "For one session, use cw show REF --html.",
  options: {
    out: { value: "FOLDER", help: `where to put ${CORPUS_FILE}` },
    ...filterOptions,
    ...limitOption,
    "no-redact": { help: "leave secrets unmasked, where the agent still has the original" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw export --out ~/conversations", "cw export .", "cw export --tool claude --since 1w --out week"],
  run: ({ host, flags, words: [directory, extra] }) =>
    withCatalog(
      host,
      async (catalog) => {
        if (directory !== undefined) refuseSession(host, directory, extra);
        if (extra !== undefined) throw new UsageError("cw export takes one directory", "--out names where it goes");
        const filter = await parseFilter(catalog, { ...flags, cwd: directory ?? flags.cwd });
        const standing = filter.cwd ? join(filter.cwd, CORPUS_FOLDER) : mirrorFolder(host);
        const folder = flags.out === undefined ? standing : expandPath(host, flags.out);
        const path = join(folder, CORPUS_FILE);
        // The file may be the only copy of another machine's conversations.
        if (statOf(path)) await confirmOrStop(await question("replace", { path: tildePath(host, path) }), flags.yes);
        const done = await exportCorpus(catalog, folder, {
          ...filter,
          limit: limitFrom(flags),
          mask: !flags["no-redact"],
          inProject: flags.out === undefined && filter.cwd !== undefined,
        });
        if (flags.json) printJson(done);
        else
          print(
            `Wrote ${plural(done.pairs, "pair")} from ${plural(done.sessions, "session")} to ${tildePath(host, path)}`,
          );
      },
      "Exporting",
    ),
});

function importSummary({ sessions, added, known, dropped, passedOver }: ImportCounts, dryRun: boolean): string {
  return [
    `${dryRun ? "Would import" : "Imported"} ${plural(added, "pair")} in ${plural(sessions, "session")}`,
    known && `${known} imported before`,
    dropped && `${dropped} ${dryRun ? "would be " : ""}dropped`,
    passedOver && `${plural(passedOver, "session")} left out (here already, or forgotten)`,
  ]
    .filter(Boolean)
    .join("; ");
}

export const importCommand = defineCommand({
  usage: "[DIR]",
  details:
    "The sessions are listed and searched under the tool `imported`, and `cw REF TOOL` continues one. A session\n" +
    "that was imported before is replaced by the file's version, unless --merge is given. Others are never touched.\n" +
    "With DIR, they go to DIR/.crossmem/qa.jsonl instead, and are not listed.",
  options: {
    in: { value: "PATH", help: `a ${CORPUS_FILE}, or its folder` },
    merge: { help: "add the pairs that are new, and keep all earlier ones" },
    "dry-run": { help: "print the counts, and write nothing" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw import --in ~/conversations", "cw import --in qa.jsonl --merge --dry-run"],
  run: ({ host, flags: { merge = false, "dry-run": dryRun = false, ...flags }, words: [directory, extra] }) =>
    withCatalog(
      host,
      async (catalog) => {
        if (!flags.in) throw new UsageError("import what?", `pass --in with a ${CORPUS_FILE} or its folder`);
        if (extra !== undefined) throw new UsageError("cw import takes one directory", "--in names what to import");
        const folder = directory && expandPath(host, directory);
        if (folder && !isDirectory(folder)) throw new CwError(`the directory ${folder} is not there`, "make it first");
        const into = folder && join(folder, CORPUS_FOLDER, CORPUS_FILE);
        const plan = await planImport(catalog, expandPath(host, flags.in), { merge, into });
        const { counts, path } = plan;
        if (counts.skipped > 0)
          warn(`skipped ${plural(counts.skipped, "unreadable line")} of ${tildePath(host, path)}`);
        if (!dryRun) {
          if (counts.dropped > 0)
            await confirmOrStop(await question("dropPairs", { count: counts.dropped }), flags.yes);
          await runImport(catalog, plan);
        }
        if (flags.json) printJson({ path, into, dryRun, ...counts });
        else print(importSummary(counts, dryRun) + (into ? ` (${tildePath(host, into)})` : ""));
      },
      "Importing",
    ),
});
