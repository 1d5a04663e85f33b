// This words why a worktree cannot land, and the commands that take it further. It runs in the browser too.
import { type Obstacle, type Step, wayThrough } from "../../features/worktrees/obstacle";
import type { Wording } from "../i18n/wording";

const FILES_NAMED = 3;

const COMMANDS: Record<Exclude<Step, "trust">, string> = {
  open: "work open",
  diff: "work diff",
  check: "check",
  update: "work update",
  commitAndUpdate: "work update --commit",
  land: "land",
  commit: "land --commit",
  remove: "work rm",
};

/** `Quoted` holds what names a worktree and its project's checkout, each ready for a shell. */
export interface Quoted {
  reference: string;
  root: string;
}

export function fileList(words: Wording, files: string[]): string {
  const more = files.length > FILES_NAMED ? ` +${words.number(files.length - FILES_NAMED)}` : "";
  return files.slice(0, FILES_NAMED).join(", ") + more;
}

export function stepCommand(step: Step, { reference, root }: Quoted): string {
  return step === "trust" ? `cd ${root} && cw config trust` : `cw ${COMMANDS[step]} ${reference}`;
}

function commandPast(obstacle: Obstacle, quoted: Quoted): string | null {
  if (obstacle.kind === "baseGone") return `${stepCommand("update", quoted)} --base BRANCH`;
  if (obstacle.kind === "repositoryGone") return `${stepCommand("remove", quoted)} --force`;
  const step = wayThrough(obstacle);
  return step && stepCommand(step, quoted);
}

/** Words each obstacle. With `quoted`, each is followed by the command that gets past it. */
export function obstacleTexts(words: Wording, obstacles: Obstacle[], quoted?: Quoted): string[] {
  // Until the update has been made, cw land --commit would be refused.
  const needsUpdate = obstacles.map(wayThrough).includes("commitAndUpdate");
  return obstacles.map((obstacle) => {
    const { kind, name = "", files = [] } = obstacle;
    const text = words.fill(words.strings.rail.obstacles[kind], { name, files: fileList(words, files) });
    const way = quoted && !(needsUpdate && kind === "uncommitted") && commandPast(obstacle, quoted);
    return way ? `${text} (${way})` : text;
  });
}
