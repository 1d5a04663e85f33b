import { findSelfUpdate } from "../../install/self-update";
import type { Host } from "../../platform/host";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn } from "../output";
import { showProgress } from "../progress";

const options = {
  check: { help: "only say whether there is a newer cw" },
  ...jsonOption,
  ...yesOption,
} as const;

function retryLine(reason: string, proxied: boolean): string {
  return `${reason}; trying again${proxied ? " through CROSSWEAVE_UPDATE_PROXY" : ""}`;
}

async function updateSelf(host: Host, flags: Flags<typeof options>): Promise<void> {
  using progress = showProgress("Downloading");
  const { apply, ...found } = await findSelfUpdate(host, {
    onProgress: (done, total) => progress.update(done, total, `${(done / 1e6).toFixed(1)} MB`),
    onRetry(reason, proxied) {
      progress[Symbol.dispose]();
      warn(retryLine(reason, proxied));
    },
  });
  const { installedFrom, current, latest, available } = found;
  const updated = available && !flags.check;
  if (updated) {
    tell(`Updating cw ${current} from its ${installedFrom}`);
    await apply();
    progress[Symbol.dispose]();
  }
  if (flags.json) printJson({ ...found, updated });
  else if (updated) print(`Updated cw ${current} to ${latest}`);
  else
    print(available ? `cw ${latest} is available (this is ${current}); run cw update` : `cw ${current} is up to date`);
}

export const update = defineCommand({
  options,
  examples: ["cw update", "cw update --check"],
  ignoresConfig: true,
  async run({ host, flags }) {
    await updateSelf(host, flags);
  },
});
