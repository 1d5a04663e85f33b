import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { checkoutChain } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { readText, writeAtomic } from "../../../platform/files";
import { Git } from "../../../platform/git";
import type { Host } from "../../../platform/host";

const FOLDER = ".crossweave";
const IGNORE_ALL = "*";

/** Saves a bundle at the top of the checkout, in a folder that has git ignore it, and gives the file's path. */
export async function keepBundle(host: Host, directory: string, markdown: string): Promise<string> {
  const [top] = checkoutChain(directory);
  const folder = join(top, FOLDER);
  const [file, ignore] = [join(folder, "context.md"), join(folder, ".gitignore")];
  // A repository could otherwise point these anywhere.
  const link = [folder, ignore].find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (link) throw new CwError(`${link} is a link`, "remove it, or write the bundle elsewhere with --out");
  // Ignoring does nothing for a file that is tracked, and the next commit would publish the sessions.
  const git = existsSync(join(top, ".git")) ? await Git.open(host, top) : undefined;
  if (await git?.text(["ls-files", "--", `${FOLDER}/context.md`]))
    throw new CwError(`git tracks ${file}`, "git rm --cached it, or write the bundle elsewhere with --out");
  const rules = readText(ignore)?.trimEnd();
  if (rules?.split("\n").at(-1) !== IGNORE_ALL) writeAtomic(ignore, `${rules ? `${rules}\n` : ""}${IGNORE_ALL}\n`);
  writeAtomic(file, `${markdown}\n`);
  return file;
}
