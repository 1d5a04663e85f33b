import { join } from "node:path";
import { CwError, UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { expandPath, type Host, xdgDir } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";

export const WIKI_FOLDER = "_wiki";
export const INDEX_FILE = "_index.md";

/** Gives the vault that the user named, whether or not it exists, or else the one that the Python crossweave made. */
export function namedVault(host: Host, flag?: string): string | undefined {
  const typed = flag ?? host.env.CW_VAULT;
  if (typed) return expandPath(host, typed);
  if (host.config.vault) return expandPath({ ...host, cwd: host.home }, host.config.vault);
  const inherited = join(host.env.LOCALAPPDATA || xdgDir(host, "DATA"), "crossweave", "notes");
  return isDirectory(inherited) ? inherited : undefined;
}

/** The vault is never created: a missing one is more likely a typing slip, or a disk that is not mounted. */
export function requireVault(host: Host, flag?: string): string {
  const vault = namedVault(host, flag);
  if (!vault)
    throw new UsageError(
      "there is no vault to keep notes in",
      "pass --vault DIR, set CW_VAULT, or run cw config set vault DIR",
    );
  if (!isDirectory(vault))
    throw new CwError(`the vault ${vault} is not a folder`, "create it, or name another with --vault");
  return vault;
}

/** cw keeps its own files about a vault in its cache, so that the vault holds Markdown alone. */
export function vaultCachePath(host: Host, vault: string, suffix: string): string {
  return cachePath(host, "vaults", `${Bun.hash(vault).toString(16)}.${suffix}`);
}
