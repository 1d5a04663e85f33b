import type { Host } from "../../platform/host";
import { oneLine } from "../../session/text";
import { currentVerdict, readFootprint, runCheck } from "./check";
import { saveCheckpoint } from "./checkpoints/log";
import { converge } from "./converge";
import { openRepository } from "./repository";
import type { Worktree } from "./store";
import { isTrusted } from "./trust";
import type { TurnEvent, TurnReport } from "./turn-worker";

/** Does the work at each end of a turn: a checkpoint, and at the end fresh trials and, where it is opted into, a check. */
export async function doTurnWork(
  host: Host,
  worktree: Worktree,
  event: Exclude<TurnEvent, "ask">,
  { time, tool, prompt, session }: TurnReport,
  onSaved: () => void,
): Promise<void> {
  // A typing error in the settings is no reason to go without checkpoints.
  const repository = await openRepository(host, worktree.project, { lenient: true });
  const kind = event === "prompt" ? "turn-start" : "turn-end";
  await saveCheckpoint(repository, worktree, { kind, time, tool, ...(prompt && { prompt: oneLine(prompt), session }) });
  onSaved();
  if (event === "prompt") return;
  const { checkAfterTurn, testCommand: command } = repository.settings.converge ?? {};
  if (!checkAfterTurn || !command || !isTrusted(worktree.project, { key: "converge.checkAfterTurn", command })) {
    await converge(repository);
    return;
  }
  const footprint = await readFootprint(repository, worktree);
  const verdict = await currentVerdict(repository, footprint);
  if (footprint.touched.length > 0 && (verdict === "none" || verdict === "stale")) await runCheck(repository, worktree);
}
