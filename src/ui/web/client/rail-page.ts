import { obstacleTexts, stepCommand } from "../../display/obstacles";
import { changeTexts, isGuess, landingText, overlapTexts, restAfter, stateText } from "../../display/rail";
import type { RailProject, RailWorktree } from "../protocol";
import { icon } from "../view/icons";
import { toolBadge } from "../view/transcript";
import { type Branch, h } from "../view/tree";
import { sessionLink } from "./address";
import { ask } from "./api";
import { copyButton } from "./command-bar";
import { arrange, box, fill, notice, render } from "./dom";
import type { Page } from "./page";
import { strings, words } from "./page";
import { changesFold } from "./rail-changes";

const text = words.strings.rail;

function verdict(label: string, status: string, wording: string): Branch {
  return h("div", {}, h("dt", {}, label), h("dd", { "data-status": status }, wording));
}

function summary(worktree: RailWorktree): Branch {
  const { name, branch, base, port, state, since, check, landing, obstacles, quoted, session } = worktree;
  const facts = [`PORT=${port}`, ...changeTexts(words, worktree)];
  const guess = isGuess(worktree) && text.inferredLegend;
  return h(
    "div.summary",
    {},
    h(
      "header",
      {},
      h("h3", {}, name),
      h("span.state", { "data-status": state, title: guess }, stateText(words, worktree)),
      h("small", {}, words.age(since)),
    ),
    h(
      "dl.verdicts",
      {},
      verdict(text.columns.check, check, text.checks[check]),
      verdict(text.columns.landing, landing, landingText(words, worktree)),
    ),
    branch &&
      h(
        "p.meta",
        {},
        h("span", {}, icon("branch"), `${branch} → ${base}`),
        facts.map((fact) => h("span", {}, fact)),
      ),
    session &&
      h("a.latest", { href: sessionLink(session.address, {}) }, toolBadge(session.tool), h("span", {}, session.title)),
    h(
      "ul.notes",
      {},
      obstacleTexts(words, obstacles, quoted).map((reason) => h("li.reason", {}, reason)),
      overlapTexts(words, worktree).map((overlap) => h("li", {}, overlap)),
    ),
  );
}

/** Draws the projects, making anew only what has changed since the last time. */
function painter(cards: Element): (projects: RailProject[]) => void {
  let drawn = new Map<string, Element>();
  return (projects) => {
    const before = drawn;
    drawn = new Map();
    const kept = (content: unknown, make: () => Element): Element => {
      const key = JSON.stringify(content);
      return drawn.set(key, before.get(key) ?? make()).get(key) as Element;
    };
    const sections = projects.map(({ name, directory, worktrees }) => {
      const section = kept(directory, () =>
        box("section.card.wide", render(h("h2", {}, name, h("small", {}, directory)))),
      );
      const articles = worktrees.map((worktree) => {
        const [tree, { reference, steps, quoted }] = [summary(worktree), worktree];
        const commands = steps.filter((step) => step !== "diff").map((step) => stepCommand(step, quoted));
        const buttons = commands.map((command) => kept([reference, command], () => copyButton(() => command)));
        const bar = kept([reference, "commands"], () => box("div.commands"));
        arrange(bar, buttons);
        const fold = steps.includes("diff") ? [kept([reference, "changes"], () => changesFold(worktree))] : [];
        const article = kept([reference], () => box("article.worktree"));
        arrange(article, [kept([reference, tree], () => render(tree)), bar, ...fold]);
        return article;
      });
      arrange(section, [section.firstElementChild as Element, ...articles]);
      return section;
    });
    const empty = (): Element => render(notice(text.empty, h("p", {}, text.emptyHint)));
    arrange(cards, sections.length > 0 ? sections : [kept(null, empty)]);
  };
}

export function railPage(): Page {
  const cards = box("div.cards", render(notice(strings.app.loading)));
  const paint = painter(cards);
  /** Watching ends when another page takes this one's place, and asks nothing while the tab is out of sight. */
  const watch = async (): Promise<void> => {
    if (!cards.isConnected) return;
    const started = performance.now();
    // Rows that can no longer be refreshed must not pass for current.
    if (!document.hidden) await ask("rail", {}).then(paint, (error: Error) => fill(cards, notice(error.message)));
    setTimeout(watch, restAfter(performance.now() - started));
  };
  setTimeout(watch);
  return {
    element: box("div.stats.rail", box("header", render(h("h1", {}, strings.pages.rail))), cards),
    shortcuts: [],
    update() {},
  };
}
