// The ssh destinations that have answered before are kept in a cache: without it they only need naming again.
import * as z from "zod";
import { CwError } from "../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { distinctBy } from "./distinct";
import { identityOf } from "./machine-index";
import { SHELLS } from "./remote-command";
import { DESTINATION, Remote } from "./ssh";

const targetSchema = z.object({
  target: z.string().regex(DESTINATION),
  name: z.string(),
  id: z.string().optional(),
  shell: z.enum(SHELLS),
});

export type KnownTarget = z.output<typeof targetSchema>;

/** Not the Python crossweave's ssh_targets.json, whose shape is its own. */
function targetsPath(host: Host): string {
  return cachePath(host, "machine-targets.json");
}

/** The one that worked last comes first. */
export function knownTargets(host: Host): KnownTarget[] {
  return z.array(targetSchema).safeParse(readJsonIfValid(targetsPath(host))).data ?? [];
}

/** One destination for each machine. */
export function preferredTargets(host: Host): KnownTarget[] {
  return distinctBy(knownTargets(host), identityOf);
}

export function rememberTargets(host: Host, worked: KnownTarget[]): void {
  if (worked.length === 0) return;
  const others = knownTargets(host).filter((known) => !worked.some(({ target }) => target === known.target));
  writeAtomic(targetsPath(host), JSON.stringify([...worked, ...others]), { disposable: true });
}

export function forgetTargets(host: Host, targets: string[]): void {
  const known = knownTargets(host);
  const names = known.map(({ target }) => target);
  const unknown = targets.find((target) => !names.includes(target));
  if (unknown !== undefined) {
    throw new CwError(`${unknown} is not a remembered target`, names.length > 0 ? `those are ${names.join(", ")}` : "");
  }
  writeAtomic(targetsPath(host), JSON.stringify(known.filter(({ target }) => !targets.includes(target))));
}

/** Knowing its shell saves a connection. */
export function remoteAt(host: Host, target: string): Remote {
  return new Remote(host, target, knownTargets(host).find((known) => known.target === target)?.shell);
}
