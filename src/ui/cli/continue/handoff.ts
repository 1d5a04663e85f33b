import { requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import {
  BYTES_PER_TOKEN,
  type Handoff,
  type HandoffRequest,
  planAfterSeed,
  planHandoff,
  planSeed,
  previewHistory,
  startHandoff,
} from "../../../features/continue/handoff";
import { CwError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { runInForeground } from "../../../platform/process";
import type { Session } from "../../../session/model";
import { sanitize } from "../../../session/text";
import { print, tell, warn } from "../output";
import { printPlan, runPlan } from "./run-plan";

async function printHandoff(catalog: Catalog, handoff: Handoff): Promise<void> {
  const { source, target, via, cwd, root, exportPath } = handoff;
  const lines = [
    `Hand ${source.tool} ${source.id} to ${target.name}, in ${cwd}`,
    `Export the conversation to ${exportPath}`,
  ];
  if (via === "native") {
    const history = await previewHistory(catalog, handoff);
    const tokens = Math.round(history.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0) / BYTES_PER_TOKEN);
    lines.push(
      `Write a native session of ${plural(history.length, "message")}, about ${tokens} tokens, under ${root}`,
      "Resume it",
    );
  }
  print(sanitize(lines.join("\n")));
  if (via !== "prompt") return;
  const plan = planSeed(catalog.host, handoff);
  printPlan(plan);
  if (plan.headless) print("Resume the session that it saves");
}

/** Does the part that needs the catalog, and gives the part that takes over the terminal. */
export async function prepareHandoff(
  catalog: Catalog,
  source: Session,
  { tool, ...request }: Omit<HandoffRequest, "target"> & { tool: string },
  dryRun: boolean | undefined,
): Promise<() => Promise<number>> {
  const { host } = catalog;
  const handoff = planHandoff(host, source, { ...request, target: requireAgent(tool) });
  if (dryRun) {
    await printHandoff(catalog, handoff);
    return async () => 0;
  }
  const { plan, session, fallback } = await startHandoff(catalog, handoff);
  if (fallback) warn(`could not write a ${tool} session (${fallback}), so it is handed over by prompt`);
  if (session) tell(`"${session.title}" is ${tool} session ${session.id}`);
  if (!plan.headless) return () => runPlan(host, plan);
  return async () => {
    const launchedAt = Date.now();
    const code = await runInForeground(host, plan);
    if (code !== 0)
      throw new CwError(
        `${tool} exited with ${code} on the handoff prompt`,
        `cw ${tool} -c picks up whatever it saved`,
      );
    return runPlan(host, await planAfterSeed(host, handoff, launchedAt));
  };
}
