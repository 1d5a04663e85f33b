import type { TempHome } from "../../../support/home";

/** A repository with one worktree, as git lays them out. */
export function repository(home: TempHome, name: string) {
  home.write(`${name}/.git/HEAD`, "ref: refs/heads/main\n");
  home.write(`${name}/.git/worktrees/side/commondir`, "../..\n");
  home.write(`${name}-side/.git`, `gitdir: ${home.path(name, ".git/worktrees/side")}\n`);
  return { main: home.path(name), side: home.path(`${name}-side`) };
}

export const SECRET = `ghp_${"a1B2".repeat(9)}`;
