// What setup has added, so that uninstall can take back that and nothing else. It holds nothing of the user's settings.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { CwError, describeError } from "../../../platform/errors";
import { readJson, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import type { Addition } from "./additions";

const VERSION = 1;

export interface Ledger {
  added: Addition[];
  /** The files and folders that setup made. */
  created: string[];
  /** By file, the dotted paths of the containers that were already there, which stay even when they are empty. */
  found: Record<string, string[]>;
}

function ledgerPath(host: Host): string {
  return join(host.dataDir, "setup.json");
}

export function readLedger(host: Host): Ledger {
  const path = ledgerPath(host);
  let saved: (Partial<Ledger> & { version?: number }) | undefined;
  try {
    saved = readJson(path);
  } catch (error) {
    throw new CwError(`cannot read ${path} (${describeError(error)})`, "delete it and run this again");
  }
  const { version = VERSION, added = [], created = [], found = {} } = saved ?? {};
  if (version > VERSION) throw new CwError(`${path} is from a newer cw`, "run cw update");
  return { added, created, found };
}

export function writeLedger(host: Host, ledger: Ledger): void {
  if (ledger.added.length === 0) rmSync(ledgerPath(host), { force: true });
  else writeAtomic(ledgerPath(host), `${JSON.stringify({ version: VERSION, ...ledger }, null, 2)}\n`);
}

/** Whether two additions are for the same spot, whatever they put there. */
export function samePlace(a: Addition, b: Addition): boolean {
  const place = (one: Addition): string => [one.file, one.part, ...("path" in one ? one.path : [])].join("\n");
  return place(a) === place(b);
}
