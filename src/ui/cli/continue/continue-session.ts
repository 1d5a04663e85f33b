import type { LaunchPlan, Start } from "../../../agents/agent";
import { requireAgent } from "../../../agents/registry";
import { isOnOtherSystem } from "../../../agents/stores";
import type { Catalog } from "../../../catalog/catalog";
import { sameDirectoryAs } from "../../../catalog/sessions";
import { planResume } from "../../../features/continue/launch-plan";
import { keepSettings } from "../../../features/continue/settings";
import { CwError, UsageError } from "../../../platform/errors";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { requireProgram } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { isRemote, type RemoteSession, type Session } from "../../../session/model";
import { printJson, tell, warn } from "../output";
import {
  choosesFork,
  liveSession,
  offerMainCheckout,
  permitted,
  sayOfSettings,
  sayWhereWorkWentOn,
  withConsent,
} from "./before-opening";
import { caution, planJson, printPlan, runPlan } from "./run-plan";
import { budgetFrom, hasAgreed, routeFrom, type StartFlags } from "./start-options";

/** A `Finish` is what is left to do once the catalog is closed. */
type Finish = () => Promise<number>;

const MAIN_CHECKOUT = "the main checkout";

export function finishWith(host: Host, plan: LaunchPlan, flags: StartFlags): Finish {
  return async () => {
    const agreed = await withConsent(plan, flags);
    if (!flags["dry-run"]) return runPlan(host, agreed);
    if (flags.json) printJson({ launch: planJson(agreed) });
    else printPlan(agreed);
    return 0;
  };
}

async function resumeRemote(host: Host, session: RemoteSession, start: Start, flags: StartFlags): Promise<Finish> {
  if (flags.cwd !== undefined || flags.via || flags.budget) {
    throw new CwError(
      `"${session.title}" is on ${session.machine}, and resumes as it is there`,
      "cw pull REF --cwd DIR brings it here",
    );
  }
  const options = [
    ...(flags.yolo ? [flags.yes ? "--yolo" : "-y"] : []),
    ...(["print", "fork", "force", "yes"] as const).filter((name) => flags[name]).map((name) => `--${name}`),
    ...(flags.model ? [`--model=${flags.model}`] : []),
    ...(flags["add-dir"] ?? []).map((dir) => `--add-dir=${dir}`),
  ];
  const { planRemoteResume } = await import("../../../features/machines/targets");
  return finishWith(host, await planRemoteResume(host, session, start, options), flags);
}

async function copyOf(catalog: Catalog, session: Session, forks: boolean, directory?: string): Promise<Session> {
  const copy = forks
    ? await (await import("../../../features/continue/fork")).fork(catalog, session, directory)
    : await (await import("../../../features/tidy/migrate")).migrate(catalog, session, directory as string);
  tell(`"${copy.title}" is ${copy.tool} session ${copy.id}`);
  return copy;
}

async function resumeHere(catalog: Catalog, listed: Session, asked: Start, flags: StartFlags): Promise<Finish> {
  const { host } = catalog;
  const session = await liveSession(catalog, listed, flags);
  const checkout = session.source ? await offerMainCheckout(host, session, flags) : undefined;
  const agreedTo = listed.source ? checkout && MAIN_CHECKOUT : "the restore";
  const settings = await keepSettings(catalog, session, permitted(asked, flags, agreedTo));
  const { start } = settings;
  // Planning comes first, so that nothing is copied for a session that cannot be opened.
  const plan = await planResume(host, checkout ? { ...session, cwd: checkout } : session, start);
  const forks = flags.fork || (!checkout && !plan.detached && (await choosesFork(host, session, flags)));
  // What an agent does at each resume of its own session is not worth a wait.
  sayOfSettings(settings, session.model ? warn : caution);
  if (!forks && !checkout) return finishWith(host, plan, flags);
  requireProgram(host, plan.argv[0] as string);
  if (!flags["dry-run"])
    return finishWith(host, await planResume(host, await copyOf(catalog, session, forks, checkout), start), flags);
  warn(`the session would be copied in ${tildePath(host, checkout ?? session.cwd)}, and the copy opened like this`);
  return finishWith(host, plan, flags);
}

/** Resumes the session where it is, or hands it off when another tool or directory is asked for. */
export async function continueSession(
  catalog: Catalog,
  session: Session,
  tool: string | undefined,
  start: Start,
  flags: StartFlags,
): Promise<Finish> {
  const { host } = catalog;
  const cwd = flags.cwd === undefined ? undefined : expandPath(host, flags.cwd);
  const request = { tool: tool ?? session.tool, cwd, via: routeFrom(flags), budget: budgetFrom(flags), start };
  if (isRemote(session)) {
    if (tool === undefined) return resumeRemote(host, session, start, flags);
    if (!hasAgreed(flags) && !flags["dry-run"] && !isTerminal(0))
      throw new UsageError(
        `there is no terminal to ask about pulling it from ${session.machine}`,
        "pass --yes to agree",
      );
    const { fetchForHandoff } = await import("../machines/pull");
    const fetched = await fetchForHandoff(catalog, session, request, hasAgreed(flags) || flags["dry-run"]);
    request.start = permitted(start, flags, "the pull");
    return (await import("./handoff")).prepareHandoff(catalog, fetched, request, flags);
  }
  await sayWhereWorkWentOn(catalog, session);
  const staysPut = request.tool === session.tool && (cwd === undefined || sameDirectoryAs(cwd)(session.cwd));
  const comesAcross = tool !== undefined && isOnOtherSystem(requireAgent(session.tool), session.root, host);
  const startsAnew = tool !== undefined && session.hidden === "prompts-only";
  if (staysPut && !startsAnew && !comesAcross && !request.via && !request.budget)
    return resumeHere(catalog, session, start, flags);
  if (flags.fork) throw new UsageError("a handoff makes a new session anyway", "leave out --fork");
  request.cwd ??= await offerMainCheckout(host, session, flags);
  request.start = permitted(start, flags, request.cwd === cwd ? undefined : MAIN_CHECKOUT);
  return (await import("./handoff")).prepareHandoff(catalog, session, request, flags);
}
