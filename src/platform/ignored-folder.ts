import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { CwError } from "./errors";
import { readText, writeAtomic } from "./files";
import { Git } from "./git";
import type { Host } from "./host";

const IGNORE_ALL = "*";

/** Has git ignore the folder of a file that is about to hold sessions. `checkout` is the top of the checkout around it. */
export async function keepFromGit(host: Host, checkout: string, file: string): Promise<void> {
  const ignore = join(dirname(file), ".gitignore");
  // A repository could otherwise point these anywhere.
  const link = [dirname(file), ignore].find((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());
  if (link) throw new CwError(`${link} is a link`, "remove it, or write elsewhere with --out");
  // Ignoring does nothing for a file that is tracked, and the next commit would publish the sessions.
  const git = existsSync(join(checkout, ".git")) ? await Git.open(host, checkout) : undefined;
  if (await git?.text(["--literal-pathspecs", "ls-files", "--", file]))
    throw new CwError(`git tracks ${file}`, "git rm --cached it, or write elsewhere with --out");
  const rules = readText(ignore)?.trimEnd();
  if (rules?.split("\n").at(-1) !== IGNORE_ALL) writeAtomic(ignore, `${rules ? `${rules}\n` : ""}${IGNORE_ALL}\n`);
}
