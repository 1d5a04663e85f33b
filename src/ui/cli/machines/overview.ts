import { findMachines } from "../../../features/machines/fleet";
import { distinctBy } from "../../../features/machines/identity";
import { identityOf, type Machine, parseIndex } from "../../../features/machines/machine-index";
import { INDEX_SESSIONS, ownIndex } from "../../../features/machines/own-index";
import { publishIndex, publishNow } from "../../../features/machines/publish";
import { forgetTargets } from "../../../features/machines/targets";
import { CwError, UsageError } from "../../../platform/errors";
import { formatAge } from "../../../platform/format";
import { isTerminal } from "../../../platform/terminal";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";

function newestOf({ sessions }: Machine): number {
  return sessions.reduce((newest, { updated }) => Math.max(newest, updated), 0);
}

function machineJson(machine: Machine): object {
  const { name, version, via, ssh = null, sessions, generated } = machine;
  const iso = (time: number): string | null => (time ? new Date(time).toISOString() : null);
  return {
    machine: name,
    version,
    via,
    ssh,
    sessions: sessions.length,
    newest: iso(newestOf(machine)),
    generated: iso(generated),
  };
}

function machineCells(machine: Machine): string[] {
  const { name, version, via, ssh, sessions, generated } = machine;
  const count = `${sessions.length}${sessions.length === INDEX_SESSIONS ? "+" : ""}`;
  const route = via === "local" ? "this machine" : via === "ssh" ? `ssh ${ssh}` : via;
  return [name, version, count, newestOf(machine) ? formatAge(newestOf(machine)) : "-", formatAge(generated), route];
}

export const machines = defineCommand({
  usage: "[TARGET...]",
  details:
    "A TARGET is any ssh destination, and is remembered once it answers. Piped or with --json, this prints\n" +
    "this machine's index, which is what another machine's cw asks for.",
  options: {
    forget: { help: "stop remembering the targets" },
    publish: { help: "only refresh this machine's file in the sync directory, as each listing does" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw machines", "cw machines laptop me@build-box", "cw machines --forget laptop"],
  async run({ host, flags, words: targets }) {
    if (flags.forget) {
      if (targets.length === 0) throw new UsageError("forget which target?", "cw machines lists them");
      forgetTargets(host, targets);
      print(`Forgot ${targets.join(", ")}.`);
      return 0;
    }
    if (flags.publish) {
      const path = await publishNow(host);
      if (!path)
        throw new CwError(
          "there is no sync directory",
          "make ~/.config/crossweave/machines, or the one that CROSSWEAVE_MACHINES_DIR names",
        );
      print(`Published ${path}`);
      return 0;
    }
    return withCatalog(host, async (catalog) => {
      const asJson = flags.json || !isTerminal(1);
      // Answering a pull must not start pulls of its own: two machines that know each other would never stop.
      const found = asJson && targets.length === 0 ? undefined : await findMachines(catalog, targets, true);
      const others = found && distinctBy(found, identityOf);
      const index = await ownIndex(catalog);
      await publishIndex(catalog);
      if (asJson) {
        printJson({ ...index, machines: others?.map(machineJson) });
        return 0;
      }
      const own = parseIndex(JSON.stringify(index), { name: index.machine, via: "local" }, INDEX_SESSIONS);
      const rows = [
        ["MACHINE", "CW", "SESSIONS", "NEWEST", "INDEX", "VIA"],
        ...[own, ...(others ?? [])].map(machineCells),
      ];
      print(alignColumns(rows).replace(/.*/, (await palette(host)).bold));
      if (!others?.length) tell("cw machines TARGET adds a machine that ssh reaches.");
      return 0;
    });
  },
});
