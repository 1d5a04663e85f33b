// After a command, and before cw becomes an agent, the background process is started if it has anything to do.
import type { Catalog } from "../../catalog/catalog";
import { isFirstStart, startKeepingIfDue } from "../../features/upkeep/schedule";
import type { Host } from "../../platform/host";
import { warn } from "./output";

let lastLook: Catalog | undefined;
/** A command such as the picker runs others, and one decision serves them all. */
let isDecided = false;

/** Passes on the scan that the command made anyway. */
export function noteLook(catalog: Catalog): void {
  lastLook = catalog;
}

export async function keepInBackground(host: Host): Promise<void> {
  if (isDecided) return;
  isDecided = true;
  // A home that only this command was given is not the background's to keep.
  const look = lastLook?.host.config.homes === host.config.homes ? lastLook?.look : undefined;
  if (!(await startKeepingIfDue(host, look)) || !isFirstStart(host)) return;
  const words = await (await import("./words")).userWords();
  warn(words.fill(words.strings.listing.keeping, { command: "cw config set background false" }));
}
