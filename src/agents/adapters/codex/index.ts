// OpenAI Codex (checked against 0.177.4) keeps ~/.codex/sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl.
import { join } from "node:path";
import { CwError, UsageError } from "../../../platform/errors";
import { readText } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Agent, LaunchFlags, LaunchPlan, Settings, SharedFlags } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { companionCodexRoots } from "../../hosts/companion";
import { curlFailed, ownThenPrompt, when } from "../../kit/arguments";
import { setThreadName } from "./app-server";
import { codexHistory, codexTraces } from "./history";
import { integration } from "./integration";
import { codexMarkers } from "./markers";
import { codexParent, readCodex } from "./read";
import { discoverCodex } from "./store";
import { codexBases, codexDependents, codexFiles, migrateCodex, standsAlone, writeCodex } from "./write";

function command(flags: SharedFlags): string[] {
  return [
    "codex",
    ...when(flags.print, "exec"),
    ...when(flags.model, "-m", flags.model),
    ...flags.addDirs.flatMap((dir) => ["--add-dir", dir]),
    // This flag keeps the sandbox, unlike Codex's own --yolo.
    ...when(flags.yolo, "--approve-for-me"),
  ];
}

/** A recorded mode is the approval policy, the sandbox and any reviewer. `codex exec` takes them only as settings. */
function modeArguments(recorded: string): string[] | undefined {
  const [, policy, sandbox, reviewer] =
    /^(on-request|never) (read-only|workspace-write)(?: (auto_review))?$/.exec(recorded) ?? [];
  const chosen = { approval_policy: policy, sandbox_mode: sandbox, approvals_reviewer: reviewer ?? "user" };
  return policy ? Object.entries(chosen).flatMap((setting) => ["-c", setting.join("=")]) : undefined;
}

const settings: Settings = {
  remembered: true,
  model: (recorded) => recorded,
  mode: modeArguments,
  readOnly: / read-only/,
  modeFlags: /^(?:-[asp]|--(?:ask-for|sandbox|approve|dangerously|yolo|profile)|approval|sandbox_mode)/,
};

function launch(flags: LaunchFlags): LaunchPlan {
  const [first = ""] = flags.rest;
  if (flags.continue && /^[\w.]+=/.test(first)) {
    throw new UsageError("-c means continue in cw", "put Codex's own -c after --, as in cw codex -- -c key=value");
  }
  return { argv: [...command(flags), ...when(flags.continue, "resume", "--last"), ...flags.rest] };
}

/** The option replaces the setting of the same name, so the user's own text is carried over. */
function instructions(text: string, rest: string[], host: Host): string[] {
  if (rest.some((word) => word.includes("developer_instructions"))) return [];
  const config = readText(join(expandPath(host, host.env.CODEX_HOME || join(host.home, ".codex")), "config.toml"));
  const own = (Bun.TOML.parse(config ?? "") as { developer_instructions?: string }).developer_instructions;
  return ["-c", `developer_instructions=${JSON.stringify(own ? `${own}\n\n${text}` : text)}`];
}

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  support: "verified",
  program: "codex",
  roots: (host) => [join(host.home, ".codex")],
  rootVariable: "CODEX_HOME",
  hostedRoots: companionCodexRoots,
  transcriptFolder: "sessions",
  discover: discoverCodex,
  watchable: true,
  parentOf: codexParent,
  // Codex can import the sessions of Claude Code.
  formats: [codexText, claudeText],
  read: readCodex,
  revision: 1,
  launch,
  resume(session, start) {
    if (session.hidden === "archived") {
      throw new CwError(
        "Codex does not resume a session that it has archived",
        `run codex unarchive ${session.id} first`,
      );
    }
    return { argv: [...command(start), "resume", session.id, ...ownThenPrompt(start)] };
  },
  settings,
  picker: ["resume"],
  update: {
    argv: ["codex", "update"],
    retries: 0,
    failed: (output) => curlFailed(output, /==> Updating Codex CLI from|installed successfully/),
  },
  instructions,
  judge: async (call) => (await import("./judge")).judgeWithCodex(call),
  integration,
  takesImages: () => true,
  write: writeCodex,
  seed: (start) => ({ argv: [...command(start), ...ownThenPrompt(start)] }),
  rename: setThreadName,
  renameRunsProgram: true,
  files: codexFiles,
  // Much of a rollout is the model's reasoning, encrypted.
  originals: { files: async (source) => ((await standsAlone(source)) ? [] : undefined), onRequest: true },
  dependents: codexDependents,
  bases: codexBases,
  migrate: migrateCodex,
  markers: codexMarkers,
  promptHistory: codexHistory,
  traces: async ({ root }, host) => codexTraces(root, host),
};
