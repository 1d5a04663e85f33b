import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import type { LaunchPlan } from "../agent";

/** For an agent that documents how to reopen a session, and no way to pass it a prompt as it opens. */
export function resumeById(command: string[], session: Session, prompt: string): LaunchPlan {
  if (prompt) throw new CwError(`cw cannot pass ${command[0]} a prompt`, "resume without one, and type it there");
  return { argv: [...command, session.id] };
}

/** For an agent of which only the command-line client can be told to open a session. */
export function refuseResume(session: Session, client: string): never {
  throw new CwError(`only ${client} can reopen this session`, `cw ${session.id} claude continues it in another agent`);
}
