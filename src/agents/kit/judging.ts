// An adapter is given a call, and gives back a plan that has its agent answer one prompt as a judge.
import type { Env, Host } from "../../platform/host";

export interface JudgeCall {
  host: Host;
  /** The agent would save its session to the store at this root. */
  root: string;
  /** Each call has a UUID of its own. */
  id: string;
  /** The agent runs in this empty directory, which is the same for every call. */
  cwd: string;
  /** This private folder is for settings files, and is removed after the call. */
  scratch: string;
}

/** A judge's run reads its prompt from stdin, is offered no tools, and leaves no session. */
export interface JudgePlan {
  argv: string[];
  env?: Env;
  /** Some agents print more than the answer, which must then be taken out of stdout. */
  answer?(stdout: string): string;
  /** `cleanUp` removes what the agent could not be kept from saving. It runs however the call ended. */
  cleanUp?(): void;
}

/** This text replaces an agent's own system prompt, which is long and about tools. */
export const JUDGE_ROLE =
  "You read records of past coding sessions and answer in exactly the format asked for. You have no tools.";
