import { installOn } from "../../../features/machines/install";
import { updateMachines } from "../../../features/machines/update";
import { UsageError } from "../../../platform/errors";
import { formatBytes, plural } from "../../../platform/format";
import { expandPath } from "../../../platform/host";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { showProgress } from "../progress";
import { withCatalog } from "../sessions";

export const update = defineCommand({
  usage: "[tools|all]",
  details: "It runs here, on each remembered target and on each machine in the sync directory, all at once.",
  options: { ...jsonOption, ...yesOption },
  examples: ["cw machines update", "cw machines update all"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      if (!["", "tools", "all"].includes(words.join(" "))) {
        throw new UsageError(`cw machines update does not take "${words.join(" ")}"`, "give nothing, tools or all");
      }
      const updates = await updateMachines(catalog, words, ({ machine, ok, output }) => {
        if (!flags.json) print(`== ${machine}${ok ? "" : " (failed)"}\n${output}\n`);
      });
      const failed = updates.filter(({ ok }) => !ok).map(({ machine }) => machine);
      const summary = `Updated ${updates.length - failed.length} of ${plural(updates.length, "machine")}`;
      if (flags.json) printJson(updates);
      else print(failed.length > 0 ? `${summary}; failed: ${failed.join(", ")}` : summary);
      return failed.length > 0 ? 1 : 0;
    }),
});

export const install = defineCommand({
  usage: "TARGET",
  details:
    "The host needs no internet access. It is sent this binary if its platform is the same, and otherwise\n" +
    "the latest release's, which is downloaded here. It goes to ~/.local/bin.",
  options: { binary: { value: "FILE", help: "send this cw binary instead" }, ...jsonOption, ...yesOption },
  examples: ["cw machines install build-box", "cw machines install pi --binary ./cw-linux-arm64"],
  async run({ host, flags, words: [target, extra] }) {
    if (target === undefined || extra !== undefined) throw new UsageError("install on which host?", "name one");
    using progress = showProgress("Downloading");
    const installed = await installOn(host, target, flags.binary && expandPath(host, flags.binary), {
      onProgress: progress.update,
      onSend: (platform, bytes) => tell(`Sending cw for ${platform} (${formatBytes(bytes)}) to ${target}`),
    });
    if (flags.json) printJson(installed);
    else print(installed.output);
  },
});
