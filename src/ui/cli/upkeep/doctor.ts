import { checkArchive } from "../../../catalog/archive";
import { Catalog } from "../../../catalog/catalog";
import { forgottenPath, parseTools } from "../../../catalog/sessions";
import { checkSetup } from "../../../features/context/setup/setup";
import { type UnreadProfile, unreadProfiles } from "../../../features/upkeep/health/profiles";
import { checkStore, type StoreHealth } from "../../../features/upkeep/health/stores";
import { formatBytes, plural } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { shellQuote } from "../../../platform/process";
import { nameOnOneLine, oneLine } from "../../../session/text";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { setupSummary } from "../agents/setup-report";
import { defineCommand, jsonOption } from "../command";
import { toolOption } from "../filters";
import { print, printJson } from "../output";
import { showProgress } from "../progress";

const MAX_FAULTS_SHOWN = 5;

function remarks({ tool, faults, expiring, unknownKinds }: StoreHealth): string[] {
  const lines = faults.slice(0, MAX_FAULTS_SHOWN);
  if (faults.length > lines.length) lines.push(`${faults.length - lines.length} more faults are in cw doctor --json`);
  const unknown = Object.entries(unknownKinds).map(([kind, count]) => `${kind} (${count})`);
  if (unknown.length > 0)
    lines.push(
      `${plural(unknown.length, "unknown kind")} passed over, which cw update may read: ${unknown.join(", ")}`,
    );
  if (expiring > 0) lines.push(`${plural(expiring, "session")} near automatic deletion and not archived; run cw index`);
  return lines.map((line) => `${tool}: ${oneLine(line, 1000)}`);
}

/** Setting a list replaces it, so the command repeats the roots that the config has already. */
function profileRemarks(host: Host, profiles: UnreadProfile[]): string[] {
  // A shell expands a tilde only outside quotes, and cw expands one that is left.
  const word = (root: string): string =>
    nameOnOneLine(shellQuote(tildePath(host, root))).replace(/^'(~[\w./-]*)'$/, "$1");
  return [...Map.groupBy(profiles, ({ tool }) => tool)].flatMap(([tool, own]) => {
    const roots = [...(host.config.stores?.[tool] ?? []), ...own.map(({ root }) => root)];
    return [
      ...own.map(
        ({ root, transcripts }) =>
          `${tool}: ${word(root)} has ${plural(transcripts, "session")} that cw is not reading`,
      ),
      `${tool}: to read them, run cw config set stores.${tool} ${roots.map(word).join(" ")}`,
    ];
  });
}

export const doctor = defineCommand({
  details: "It exits 1 when a store or the archive is broken: unreadable, or holding files that give no session.",
  options: { ...toolOption, ...jsonOption },
  examples: ["cw doctor", "cw doctor --tool zcode"],
  async run({ host, flags }) {
    using progress = showProgress("Reading sessions");
    using catalog = new Catalog(host, { progress: progress.update });
    catalog.forUserAlone();
    const stores: StoreHealth[] = [];
    for (const store of catalog.stores({ tools: parseTools(flags.tool), subagents: true }))
      stores.push(await checkStore(catalog, store));
    const archive = await checkArchive(catalog);
    for (const { path, message } of catalog.problems)
      if (path === forgottenPath(host))
        Object.assign(archive, { status: "broken", faults: [...archive.faults, message] });
    const setup = await checkSetup(host, parseTools(flags.tool));
    const profiles = unreadProfiles(catalog, parseTools(flags.tool));
    const ok = [...stores, archive].every(({ status }) => status !== "broken");
    if (flags.json) {
      printJson({ ok, stores, archive, setup, unreadProfiles: profiles });
      return ok ? 0 : 1;
    }

    const colors = await palette(host);
    const hues = { ok: colors.green, broken: colors.red, empty: colors.dim, absent: colors.dim };
    const present = stores.filter(({ status }) => status !== "absent" || flags.tool);
    const absent = new Set(stores.map(({ tool }) => tool)).difference(new Set(present.map(({ tool }) => tool)));
    const rows = present.map((store) => [
      store.tool,
      hues[store.status](store.status),
      ...[store.sessions, store.hidden, store.skippedLines].map(String),
      tildePath(host, store.root),
    ]);
    const held =
      archive.status === "absent"
        ? "none yet; cw index makes it"
        : `${plural(archive.sessions, "session")}, ${formatBytes(archive.bytes)}`;
    if (rows.length > 0)
      print(`${alignColumns([["TOOL", "STATUS", "SESSIONS", "HIDDEN", "SKIPPED LINES", "STORE"], ...rows])}\n`);
    for (const line of [...stores.flatMap(remarks), ...profileRemarks(host, profiles)]) print(colors.yellow(line));
    if (absent.size > 0) print(`No store: ${plural(absent.size, "tool")}; cw scan shows where cw looked`);
    for (const line of archive.faults.length > 0 ? archive.faults : [held]) print(`Archive: ${line}`);
    for (const line of setupSummary(host, setup)) print(line);
    return ok ? 0 : 1;
  },
});
