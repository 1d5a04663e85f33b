// After a command, and before cw becomes an agent, the background process is started if it has anything to do.
import type { Catalog } from "../../catalog/catalog";
import { startUpkeep } from "../../features/upkeep/background";
import { isFirstStart, startKeepingIfDue } from "../../features/upkeep/schedule";
import type { Host } from "../../platform/host";
import { warn } from "./output";

let lastLook: Catalog | undefined;
/** A command such as the picker runs others, and one decision serves them all. */
let isDecided = false;
let isOwed = false;

/** Passes on the scan that the command made anyway. */
export function noteLook(catalog: Catalog): void {
  lastLook = catalog;
}

/** Has the process started even if no store has changed, because the command left some indexing undone. */
export function leaveToBackground(): void {
  isOwed = true;
}

export async function keepInBackground(host: Host): Promise<void> {
  if (isDecided) return;
  isDecided = true;
  // A home that only this command was given is not the background's to keep.
  const look = lastLook?.host.config.homes === host.config.homes ? lastLook?.look : undefined;
  const hasStarted = isOwed ? startUpkeep(host, "keep") : await startKeepingIfDue(host, look);
  if (!hasStarted || !isFirstStart(host)) return;
  const words = await (await import("./words")).userWords();
  warn(words.fill(words.strings.listing.keeping, { command: "cw config set background false" }));
}
