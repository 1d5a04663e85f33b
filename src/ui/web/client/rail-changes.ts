import { stepCommand } from "../../display/obstacles";
import { restAfter } from "../../display/rail";
import type { Changes, RailWorktree } from "../protocol";
import { codeBlock } from "../view/code";
import { type Branch, h } from "../view/tree";
import { ask } from "./api";
import { box, fill, render } from "./dom";
import { strings, words } from "./page";

const text = words.strings.rail.changes;

function drawn({ files, clipped }: Changes, { quoted }: RailWorktree): Branch[] {
  return [
    ...files.map(({ path, uncommitted, patch }) =>
      h(
        "section",
        {},
        h("h4", {}, path, uncommitted && h("small", {}, text.uncommitted)),
        patch && codeBlock(patch, "diff"),
      ),
    ),
    ...(clipped ? [h("p", {}, words.fill(text.clipped, { command: stepCommand("diff", quoted) }))] : []),
  ];
}

/** Gives a fold that shows what a worktree would land, and keeps that current for as long as it is open. */
export function changesFold(worktree: RailWorktree): HTMLElement {
  const body = box("div.patches", render(h("p", {}, strings.app.loading)));
  const fold = box("details.changes", render(h("summary", {}, text.title)), body) as HTMLDetailsElement;
  let shown = "";
  let watching = false;
  const show = (branches: Branch[]): void => {
    // Drawing the same again would lose the reader's selection.
    if (shown !== JSON.stringify(branches)) fill(body, branches);
    shown = JSON.stringify(branches);
  };
  const watch = async (): Promise<void> => {
    watching = fold.open && fold.isConnected;
    if (!watching) return;
    const started = performance.now();
    const reply = document.hidden ? undefined : ask("changes", { worktree: worktree.reference });
    await reply?.then(
      (changes) => show(drawn(changes, worktree)),
      (error: Error) => show([h("p", {}, error.message)]),
    );
    setTimeout(watch, restAfter(performance.now() - started));
  };
  fold.addEventListener("toggle", () => watching || watch());
  return fold;
}
