import type { LaunchPlan } from "../../../agents/agent";
import { canRebuild, findAgent, requireAgent } from "../../../agents/registry";
import { isOnOtherSystem } from "../../../agents/stores";
import type { Catalog } from "../../../catalog/catalog";
import { sameDirectoryAs, UnknownReference } from "../../../catalog/sessions";
import { planCompanion, planPicker, planResume } from "../../../features/continue/launch-plan";
import { CwError, UsageError } from "../../../platform/errors";
import { expandPath, type Host } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import { isRemote, type RemoteSession, type Session } from "../../../session/model";
import { defineCommand, type Flags, looksLikeReference, yesOption } from "../command";
import { printJson } from "../output";
import { takeReference, takeSessionAnywhere, withCatalog } from "../sessions";
import { confirm, question } from "../words";
import { planJson, printPlan, runPlan } from "./run-plan";

const MIN_BUDGET = 1000;

const options = {
  cwd: { value: "DIR", help: "continue in another directory, as a new session" },
  via: { value: "ROUTE", help: "hand off by native (a written session) or prompt (an export and a seed prompt)" },
  budget: { value: "TOKENS", help: "how much history a native handoff carries (40k)" },
  "dry-run": { help: "print what would be done, and do nothing" },
  json: { help: "with --dry-run, print JSON" },
  ...yesOption,
} as const;

type GivenFlags = Flags<typeof options>;
/** A `Finish` is what is left to do once the catalog is closed. */
type Finish = () => Promise<number>;

function checkJson(flags: GivenFlags): void {
  if (flags.json && !flags["dry-run"]) throw new UsageError("only a dry run prints JSON", "add --dry-run");
}

function routeFrom({ via }: GivenFlags): "native" | "prompt" | undefined {
  if (via === undefined || via === "native" || via === "prompt") return via;
  throw new UsageError(`--via cannot be "${via}"`, "use native or prompt");
}

function budgetFrom({ budget }: GivenFlags): number | undefined {
  if (budget === undefined) return undefined;
  const tokens = Number(budget.replace(/[,_]/g, "").replace(/k$/i, "e3"));
  if (Number.isFinite(tokens) && tokens >= MIN_BUDGET) return tokens;
  throw new UsageError(`--budget cannot be "${budget}"`, `give at least ${MIN_BUDGET} tokens, as in 20000 or 20k`);
}

export function finishWith(host: Host, plan: LaunchPlan, flags: GivenFlags): Finish {
  return async () => {
    if (!flags["dry-run"]) return runPlan(host, plan);
    if (flags.json) printJson({ launch: planJson(plan) });
    else printPlan(plan);
    return 0;
  };
}

/** A session that its agent has deleted is offered back first. */
async function liveSession(catalog: Catalog, session: Session, flags: GivenFlags): Promise<Session> {
  const agent = requireAgent(session.tool);
  if (session.source || !canRebuild(session) || flags["dry-run"] || !(flags.yes || isTerminal(0))) return session;
  if (!(await confirm(await question("rebuild", { agent: agent.label, title: session.title }), flags.yes)))
    return session;
  const { restoreKept } = await import("../../../features/tidy/rebuild");
  return (await restoreKept(catalog, session)).session;
}

async function resumeRemote(host: Host, session: RemoteSession, prompt: string, flags: GivenFlags): Promise<Finish> {
  if (flags.cwd !== undefined || flags.via || flags.budget) {
    throw new CwError(
      `"${session.title}" is on ${session.machine}, and resumes as it is there`,
      "cw pull REF --cwd DIR brings it here",
    );
  }
  return finishWith(
    host,
    await (await import("../../../features/machines/targets")).planRemoteResume(host, session, prompt),
    flags,
  );
}

/** Resumes the session where it is, or hands it off when another tool or directory is asked for. */
export async function continueSession(
  catalog: Catalog,
  session: Session,
  tool: string | undefined,
  prompt: string,
  flags: GivenFlags,
): Promise<Finish> {
  const { host } = catalog;
  const cwd = flags.cwd === undefined ? undefined : expandPath(host, flags.cwd);
  const request = { tool: tool ?? session.tool, cwd, via: routeFrom(flags), budget: budgetFrom(flags), prompt };
  if (isRemote(session)) {
    if (tool === undefined) return resumeRemote(host, session, prompt, flags);
    const { fetchForHandoff } = await import("../machines/pull");
    const fetched = await fetchForHandoff(catalog, session, request, flags.yes || flags["dry-run"]);
    return (await import("./handoff")).prepareHandoff(catalog, fetched, request, flags);
  }
  const staysPut = request.tool === session.tool && (cwd === undefined || sameDirectoryAs(cwd)(session.cwd));
  const comesAcross = tool !== undefined && isOnOtherSystem(requireAgent(session.tool), session.root, host);
  const startsAnew = tool !== undefined && session.hidden === "prompts-only";
  if (!staysPut || startsAnew || comesAcross || request.via || request.budget) {
    return (await import("./handoff")).prepareHandoff(catalog, session, request, flags);
  }
  return finishWith(host, await planResume(host, await liveSession(catalog, session, flags), prompt), flags);
}

/** Words that name no session, and could not be meant to, are searched for. Any after a quoted query are the prompt. */
async function takeOrChoose(
  catalog: Catalog,
  words: string[],
  flags: GivenFlags,
): Promise<{ session: Session; rest: string[] }> {
  try {
    return await takeSessionAnywhere(catalog, words);
  } catch (error) {
    const { ref, tool, rest } = takeReference(words);
    if (!(error instanceof UnknownReference) || !ref.trim() || looksLikeReference(ref)) throw error;
    const isQuoted = /\s/.test(ref);
    const { chooseAmongHits } = await import("./choose");
    const session = await chooseAmongHits(catalog, isQuoted ? ref : [ref, ...rest].join(" "), tool, "home" in flags);
    return { session, rest: isQuoted ? rest : [] };
  }
}

export const resume = defineCommand({
  usage: "[TOOL] REF [words]",
  details:
    "REF is a row of the last listing or an id prefix; `cw REF` is the short form. The agent starts in the\n" +
    "session's own directory, and any words are sent as the next prompt. A tool alone opens its own picker.\n" +
    "Text in place of REF is searched for, and you choose among the best hits.",
  options: { ...options, companion: { help: "open a session marked [C] in Companion's page" } },
  examples: [
    "cw resume 3",
    "cw resume kimi 97946bc7",
    'cw resume 3 "now add tests"',
    'cw resume "flaky login test"',
    "cw resume 2 --cwd ../other",
    "cw resume claude",
  ],
  async run({ host, flags, words }) {
    checkJson(flags);
    const picker = words.length === 1 && findAgent(words[0]);
    if (picker)
      return finishWith(host, { ...planPicker(picker), cwd: flags.cwd && expandPath(host, flags.cwd) }, flags)();
    const finish = await withCatalog(host, async (catalog) => {
      const { session, rest } = await takeOrChoose(catalog, words, flags);
      if (flags.companion && rest.length > 0)
        throw new UsageError("Companion takes no prompt from a terminal", "type it in its page");
      if (flags.companion) return finishWith(host, await planCompanion(host, session), flags);
      return continueSession(catalog, session, undefined, rest.join(" "), flags);
    });
    return finish();
  },
});

export const handoff = defineCommand({
  usage: "REF TOOL [words]",
  details:
    "`cw REF TOOL` is the short form. It writes the conversation as a session of TOOL's own and resumes that,\n" +
    "in the source's directory. Any words are sent as the next prompt.",
  options,
  examples: ["cw 3 codex", 'cw 327e2ad9 claude "now add tests"', "cw 3 kimi --budget 20k --dry-run"],
  async run({ host, flags, words }) {
    checkJson(flags);
    const finish = await withCatalog(host, async (catalog) => {
      const { session, rest } = await takeSessionAnywhere(catalog, words);
      const [tool, ...prompt] = rest;
      if (tool === undefined)
        throw new UsageError("hand it to which tool?", "name one after the session, as in cw 3 codex");
      return continueSession(catalog, session, requireAgent(tool).name, prompt.join(" "), flags);
    });
    return finish();
  },
});
