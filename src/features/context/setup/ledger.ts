// The ledger lists what setup has added, so that uninstall can take back that and nothing else. It holds nothing of the
// user's settings.
import { rmSync } from "node:fs";
import type { Host } from "../../../platform/host";
import { dataPath } from "../../../platform/own-files";
import { isObject, VersionedRecord } from "../../../platform/versioned";
import type { Addition } from "./additions";

export interface Ledger {
  added: Addition[];
  created: string[];
  /** This holds, by file, the dotted paths of the containers that were already there, which stay even when they are empty. */
  found: Record<string, string[]>;
}

const LEDGER = new VersionedRecord<Ledger>(
  1,
  ({ added = [], created = [], found = {} }) => Array.isArray(added) && Array.isArray(created) && isObject(found),
);

function ledgerPath(host: Host): string {
  return dataPath(host, "setup.json");
}

export function readLedger(host: Host): Ledger {
  return { added: [], created: [], found: {}, ...LEDGER.read(ledgerPath(host)) };
}

export function writeLedger(host: Host, ledger: Ledger): void {
  if (ledger.added.length === 0) rmSync(ledgerPath(host), { force: true });
  else LEDGER.write(ledgerPath(host), ledger);
}

/** Tells whether two additions are for the same spot, whatever they put there. */
export function samePlace(a: Addition, b: Addition): boolean {
  const place = (one: Addition): string => [one.file, one.part, ...("path" in one ? one.path : [])].join("\n");
  return place(a) === place(b);
}
