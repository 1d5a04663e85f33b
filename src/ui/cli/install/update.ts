import { findSelfUpdate, type SelfUpdate } from "../../../features/upkeep/install/self-update";
import { planToolUpdates, type ToolUpdate, updateTools } from "../../../features/upkeep/install/tool-update";
import { describeError, UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn, writeStderr } from "../output";
import { showProgress } from "../progress";

type SelfResult = Omit<SelfUpdate, "apply"> & { updated: boolean };

function reportRetry(reason: string, proxied: boolean): void {
  warn(`${reason}; trying again${proxied ? " through CROSSWEAVE_UPDATE_PROXY" : ""}`);
}

async function updateSelf(host: Host, checkOnly: boolean): Promise<SelfResult> {
  using progress = showProgress("Downloading");
  const { apply, ...found } = await findSelfUpdate(host, {
    onProgress: (done, total) => progress.update(done, total, `${(done / 1e6).toFixed(1)} MB`),
    onRetry(reason, proxied) {
      progress[Symbol.dispose]();
      reportRetry(reason, proxied);
    },
  });
  const updated = found.available && !checkOnly;
  if (updated) {
    tell(`${found.installedFrom === "clone" ? "Building" : "Fetching"} cw ${found.latest}`);
    await apply();
  }
  return { ...found, updated };
}

function selfLine({ current, latest, available, updated }: SelfResult): string {
  if (updated) return `Updated cw ${current} to ${latest}`;
  return available ? `cw ${latest} is available (this is ${current}); run cw update` : `cw ${current} is up to date`;
}

function toolLine({ tool, outcome, command, exitCode }: ToolUpdate): string[] {
  const remarks = {
    updated: "done",
    failed: `failed (exit code ${exitCode})`,
    "would-run": `would run ${command?.join(" ")}`,
    "not-installed": "not installed",
    "no-updater": "skipped: its app or package manager updates it",
  };
  return [tool, remarks[outcome]];
}

async function updateAgents(host: Host, checkOnly: boolean): Promise<ToolUpdate[]> {
  if (checkOnly) return planToolUpdates(host);
  return updateTools(host, {
    onStart: (argv) => tell(`$ ${argv.join(" ")}`),
    onOutput: writeStderr,
    onRetry: reportRetry,
  });
}

export const update = defineCommand({
  usage: "[tools|all]",
  details:
    "Alone, it updates cw from where it was installed: a release, a package or a clone. `tools` runs each\n" +
    "installed agent's own updater, and `all` does both. Retries go through CROSSWEAVE_UPDATE_PROXY if it is set.",
  options: { check: { help: "only look; change nothing" }, ...jsonOption, ...yesOption },
  examples: ["cw update", "cw update --check", "cw update all"],
  ignoresConfig: true,
  async run({ host, flags: { check = false, json }, words }) {
    const scope = words.join(" ");
    if (!["", "tools", "all"].includes(scope)) {
      throw new UsageError(`cw update does not take "${scope}"`, "give nothing, tools or all");
    }
    let self: SelfResult | undefined;
    let error: string | undefined;
    try {
      if (scope !== "tools") self = await updateSelf(host, check);
    } catch (failure) {
      if (scope !== "all") throw failure;
      error = describeError(failure);
      warn(error);
    }
    if (self && !json) print(selfLine(self));
    const tools = scope ? await updateAgents(host, check) : undefined;
    if (json) printJson({ ...self, error, tools });
    else if (tools) print(alignColumns(tools.map(toolLine)));
    return Math.max(error ? 1 : 0, ...(tools ?? []).map(({ exitCode }) => exitCode));
  },
});
