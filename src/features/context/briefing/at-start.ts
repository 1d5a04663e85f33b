// An agent that is starting waits for its briefing, and the archive gives that soonest. But no hook runs after a turn that
// was broken off or hit a limit, which is the very turn that the next agent needs to hear of.
import { describeError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { debug } from "../../../platform/log";
import { mayArchiveLag } from "../../upkeep/schedule";
import { type Briefing, type BriefingOptions, briefing } from "./briefing";
import type { Thread } from "./threads";

async function threadsIfNewer(host: Host, directory: string, ownId?: string): Promise<Thread[] | undefined> {
  try {
    return mayArchiveLag(host) ? await (await import("./current")).threadsInTime(host, directory, ownId) : undefined;
  } catch (error) {
    debug("briefing from the archive", { error: describeError(error) });
    return undefined;
  }
}

/** Briefs from the stores if they have changed since they were archived. */
export async function briefingAtStart(host: Host, directory: string, options: BriefingOptions = {}): Promise<Briefing> {
  return briefing(host, directory, { ...options, threads: await threadsIfNewer(host, directory, options.ownId) });
}
