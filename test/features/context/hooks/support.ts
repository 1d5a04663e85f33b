import { tryLock } from "../../../../src/platform/lock";
import type { TempHome } from "../../../support/home";
import { until } from "../../../support/until";

/** Waits for a background upkeep that has been started to end, so that it cannot outlive the home. */
export async function upkeepDone(home: TempHome) {
  await until(() => home.exists(".cache/crossweave/upkeep.lock"));
  for (const name of ["upkeep-next", "upkeep"]) {
    await until(() => {
      using held = tryLock(home.path(`.cache/crossweave/${name}.lock`));
      return held;
    });
  }
}

/** A repository with one worktree, as git lays them out. */
export function repository(home: TempHome, name: string) {
  home.write(`${name}/.git/HEAD`, "ref: refs/heads/main\n");
  home.write(`${name}/.git/worktrees/side/commondir`, "../..\n");
  home.write(`${name}-side/.git`, `gitdir: ${home.path(name, ".git/worktrees/side")}\n`);
  return { main: home.path(name), side: home.path(`${name}-side`) };
}

export const SECRET = `ghp_${"a1B2".repeat(9)}`;
