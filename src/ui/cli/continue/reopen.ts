import type { Catalog } from "../../../catalog/catalog";
import { interruptedSessions, saveListing, sessionJson } from "../../../catalog/sessions";
import { requireSafeId } from "../../../features/continue/launch-plan";
import { openInWindows, TMUX_SESSION } from "../../../features/continue/reopen";
import { attachLaunch, hasTmux } from "../../../features/worktrees/tmux";
import { UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { describeLaunch, replaceProcess } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import type { Session } from "../../../session/model";
import { defineCommand, jsonOption } from "../command";
import { print, printJson, tell } from "../output";
import { everySession, withCatalog } from "../sessions";
import { sessionTable } from "../table";
import { askLine, question } from "../words";

async function chooseAmong(catalog: Catalog, sessions: Session[]): Promise<Session[]> {
  print(
    (
      await sessionTable(
        catalog,
        sessions.map((session) => ({ session })),
      )
    ).join("\n"),
  );
  saveListing(catalog.host, sessions);
  if (!isTerminal(0) || !isTerminal(1)) {
    tell("cw reopen all opens them, and cw reopen 1 2 opens those rows");
    return [];
  }
  // An input method for Chinese or Japanese may type full-width digits and commas.
  const answer = (await askLine(await question("whichToReopen"))).normalize("NFKC").toLowerCase();
  if (answer === "a" || answer === "all") return sessions;
  return [...new Set(answer.match(/[^\s,、]+/g))].map((row) => {
    const session = /^\d+$/.test(row) && sessions[Number(row) - 1];
    if (session) return session;
    throw new UsageError(`there is no row "${row}"`, "cw reopen 1 2 opens those rows");
  });
}

export const reopen = defineCommand({
  usage: "[REF...|all]",
  details:
    "Alone, it lists the sessions that were open when their terminal or the machine went down, and asks which to open.\n" +
    "Each gets a tmux window. Without tmux, their commands are printed.",
  options: { print: { help: "print the commands, and open nothing" }, ...jsonOption },
  examples: ["cw reopen", "cw reopen all", "cw reopen 1 3 --print"],
  async run({ host, flags, words }) {
    const wantsAll = words.length === 1 && words[0] === "all";
    const chosen = await withCatalog(host, async (catalog) => {
      const isListed = words.length === 0 || wantsAll;
      const sessions = isListed ? await interruptedSessions(catalog) : await everySession(catalog, words);
      if (flags.json) {
        saveListing(host, sessions);
        printJson(sessions.map((session, at) => ({ row: at + 1, ...sessionJson(session) })));
        return [];
      }
      if (sessions.length === 0) tell("No session went down with its terminal or the machine in the last week.");
      return words.length > 0 || flags.print || sessions.length === 0 ? sessions : chooseAmong(catalog, sessions);
    });
    if (chosen.length === 0) return;
    for (const session of chosen) requireSafeId(session);
    if (flags.print || !hasTmux(host)) {
      for (const { tool, id } of chosen) print(`cw resume ${tool} ${id}`);
      return;
    }
    await openInWindows(host, chosen);
    const opened = `Opened ${plural(chosen.length, "tmux window")}`;
    if (host.env.TMUX) return tell(opened);
    const attach = attachLaunch(host, TMUX_SESSION);
    if (isTerminal(0) && isTerminal(1)) return replaceProcess(host, attach);
    tell(`${opened}; ${describeLaunch(attach)} shows them`);
  },
});
