import type { Catalog } from "../../../catalog/catalog";
import { rcloneRemote } from "../../../features/machines/transfer/rclone";
import { checkPrunable, planPush, prune, pullMirror, push } from "../../../features/machines/transfer/sync";
import { UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";

const options = {
  remote: { value: "REMOTE", help: "NAME:PATH, or a folder; sync.remote in the config by default" },
  pull: { help: "fetch the other machines' folders" },
  prune: { help: "also delete, in this machine's folder there, the sessions that are gone from here" },
  "dry-run": { help: "print what would be done, and do nothing" },
  ...jsonOption,
  ...yesOption,
} as const;

async function receive(catalog: Catalog, remote: string, flags: Flags<typeof options>): Promise<void> {
  const { "dry-run": dryRun = false } = flags;
  const { machines, receiving, labels, memories } = await pullMirror(catalog, remote, dryRun);
  if (flags.json) return printJson({ dryRun, machines, transcripts: receiving, labels, memories });
  print(
    `${dryRun ? "Would fetch" : "Fetched"} ${plural(receiving, "transcript")} of ${plural(machines.length, "other machine")}`,
  );
  if (labels) print(`Took over ${plural(labels, "change")} of a name, a pin or a hidden mark`);
  if (memories) print(`Added ${memories === 1 ? "1 memory" : `${memories} memories`}`);
  if (machines.length > 0 && !dryRun) tell("cw sessions --machines lists them.");
}

async function send(catalog: Catalog, remote: string, flags: Flags<typeof options>): Promise<void> {
  const { "dry-run": dryRun = false } = flags;
  const plan = await planPush(catalog, remote);
  const { destination, sending, update } = plan;
  const pruned = flags.prune ? plan.extras : [];
  const files = plural(pruned.length, "file");
  if (flags.prune) checkPrunable(catalog);
  if (pruned.length > 0) {
    tell(`No longer on this machine:\n${pruned.map((file) => `  ${file}`).join("\n")}`);
    if (!dryRun) await confirmOrStop(await question("prune", { count: pruned.length, place: destination }), flags.yes);
  }
  if (!dryRun) await push(catalog, plan);
  if (!dryRun && pruned.length > 0) await prune(catalog.host, plan);
  if (flags.json)
    return printJson({ dryRun, destination, sessions: update.sessions.length, transcripts: sending, pruned });
  print(
    `${dryRun ? "Would send" : "Sent"} ${sending} of ${plural(update.sessions.length, "transcript")} to ${destination}`,
  );
  if (flags.prune) print(`${dryRun ? "Would delete" : "Deleted"} ${files}`);
  else if (plan.extras.length > 0)
    tell(`${plural(plan.extras.length, "session")} there went from this machine; see --prune.`);
}

export const sync = defineCommand({
  details:
    "Each machine writes its own folder at the remote. After --pull, the others' sessions can be listed, searched,\n" +
    "read and pulled while those machines are off. Masked transcripts, memories, names and pins travel, and never\n" +
    "credentials or settings.",
  options,
  examples: ["cw sync --remote box:cw", "cw sync --pull", "cw sync --prune --dry-run"],
  run: ({ host, flags }) =>
    withCatalog(
      host,
      async (catalog) => {
        if (flags.pull && flags.prune) {
          throw new UsageError("--prune touches only this machine's folder, which --pull leaves alone", "choose one");
        }
        await (flags.pull ? receive : send)(catalog, rcloneRemote(host, flags.remote), flags);
      },
      "Preparing",
    ),
});
