// What an adapter is given, and gives back, to have its agent answer one prompt as a judge.
import type { Env, Host } from "../../platform/host";

export interface JudgeCall {
  host: Host;
  /** The root of the store that the agent would save to. */
  root: string;
  /** A UUID of this call's own. */
  id: string;
  /** The empty directory that the agent runs in, the same for every call. */
  cwd: string;
  /** A private folder for settings files, removed after the call. */
  scratch: string;
}

/** A run that reads its prompt from stdin, is offered no tools, and leaves no session. */
export interface JudgePlan {
  argv: string[];
  env?: Env;
  /** Takes the answer out of stdout, when that holds more. */
  answer?(stdout: string): string;
  /** Removes what the agent could not be kept from saving. It runs however the call ended. */
  cleanUp?(): void;
}

/** In place of an agent's own system prompt, which is long and about tools. */
export const JUDGE_ROLE =
  "You read records of past coding sessions and answer in exactly the format asked for. You have no tools.";
