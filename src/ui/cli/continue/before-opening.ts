// These are the things that cw asks and says before it opens a session.
import type { LaunchPlan, Start } from "../../../agents/agent";
import { canRebuild, requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { whereRunning } from "../../../catalog/sessions";
import type { KeptSettings } from "../../../features/continue/settings";
import { describeRunning, laterLink, mainCheckoutFor } from "../../../features/continue/whereabouts";
import { CwError, UsageError } from "../../../platform/errors";
import { type Host, tildePath } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import type { Session } from "../../../session/model";
import { tell, warn, writeStderr } from "../output";
import { askLine, confirm, question } from "../words";
import { caution } from "./run-plan";
import { hasAgreed, type StartFlags } from "./start-options";

/** With no terminal, the answer is no. */
async function agrees(flags: StartFlags, ...asked: Parameters<typeof question>): Promise<boolean> {
  return hasAgreed(flags) || (isTerminal(0) && confirm(await question(...asked), false));
}

/**
 * A bare -y that answers a question of cw's was typed for that, and gives the agent nothing. With no other flag for
 * the agent it may still have been meant as --yes, so the user is told before the agent starts.
 */
export function permitted(start: Start, flags: StartFlags, agreedTo?: string): Start {
  if (!start.yolo || flags.yes) return start;
  const isAlone = !start.model && !start.print && start.addDirs.length + start.own.length === 0;
  if (agreedTo)
    caution(`-y agrees to ${agreedTo}, and leaves the agent its usual permissions; --yolo has it ask less too`);
  else if (isAlone) caution("-y has the agent ask less, as --yolo does; --yes only agrees to cw's questions");
  return { ...start, yolo: !agreedTo };
}

/** A session that its agent has deleted is offered back first. */
export async function liveSession(catalog: Catalog, session: Session, flags: StartFlags): Promise<Session> {
  if (session.source || !canRebuild(session) || flags["dry-run"]) return session;
  if (!(await agrees(flags, "rebuild", { agent: requireAgent(session.tool).label, title: session.title })))
    return session;
  const { restoreKept } = await import("../../../features/tidy/rebuild");
  return (await restoreKept(catalog, session)).session;
}

export async function sayWhereWorkWentOn(catalog: Catalog, session: Session): Promise<void> {
  const later = await laterLink(catalog, session);
  if (later) caution(`this work went on in ${later.tool} ${later.id}; cw ${later.id} resumes it there`);
}

/** Offers the main checkout for a session whose worktree is gone, and gives the directory to go on in. */
export async function offerMainCheckout(host: Host, session: Session, flags: StartFlags): Promise<string | undefined> {
  const directory = mainCheckoutFor(session);
  if (!directory) return undefined;
  const [gone, checkout] = [tildePath(host, session.cwd), tildePath(host, directory)];
  if (flags["dry-run"] || (await agrees(flags, "mainCheckout", { gone, checkout }))) return directory;
  const Refusal = isTerminal(0) ? CwError : UsageError;
  throw new Refusal(`this session's directory, ${gone}, is gone`, `--yes goes on in the main checkout, ${checkout}`);
}

/** Two processes that add to one transcript split it. Gives whether the user wants a fork instead. */
export async function choosesFork(host: Host, session: Session, flags: StartFlags): Promise<boolean> {
  const running = flags.force ? undefined : whereRunning(host, session);
  if (!running) return false;
  const place = await describeRunning(host, running);
  const fact = `this session is open already (${place})`;
  if (running.shared || flags["dry-run"]) {
    warn(fact);
    return false;
  }
  const ways = `cw ${session.id} --fork goes on in a copy, and --force opens it a second time`;
  if (!isTerminal(0)) throw new UsageError(fact, ways);
  // An input method for Chinese or Japanese may type a full-width letter.
  const answer = (await askLine(await question("openAlready", { place }))).normalize("NFKC").toLowerCase();
  if (!/^(?:f|fork|g|go)$/.test(answer)) throw new CwError("nothing was resumed", ways);
  return answer.startsWith("f");
}

export function sayOfSettings({ kept, differences }: KeptSettings, sayDifference: (text: string) => void): void {
  if (kept.length > 0) warn(`keeping ${kept.join(" and ")}`);
  for (const difference of differences) sayDifference(difference);
}

/** Gives a plan that approves every tool only if the user agrees. Otherwise its words are theirs to send. */
export async function withConsent<Plan extends LaunchPlan>(plan: Plan, flags: StartFlags): Promise<Plan> {
  if (!plan.approvesAll) return plan;
  const { words, screen } = plan.approvesAll;
  const agent = plan.argv[0] as string;
  if (hasAgreed(flags)) return plan;
  const asks = isTerminal(0) && !flags["dry-run"];
  // The agent's screen will cover the words, so they are shown while the question waits.
  if (asks) tell(words);
  if (asks && (await agrees(flags, "approveAll", { agent }))) return plan;
  const cause = `${agent} takes words only in print mode, where it approves every tool by itself`;
  if (flags.print) throw new UsageError(cause, "pass --yes to agree");
  const copies = asks && isTerminal(2);
  // OSC 52 asks the terminal to put text on the clipboard, which works over ssh too.
  if (copies) writeStderr(`\x1b]52;c;${Buffer.from(words).toString("base64")}\x07`);
  const clipboard = copies ? " (it is on the clipboard, if your terminal allows that)" : "";
  caution(`${cause}, so without --yes only its screen opens. Send this there${clipboard}:`);
  tell(words);
  return { ...plan, argv: screen, before: undefined, headless: false };
}
