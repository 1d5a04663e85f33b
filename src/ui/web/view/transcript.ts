// This draws the transcript as both the page and the exported file show it.

import { imageNotes } from "../../../session/images";
import type { Label } from "../../../session/model";
import { costNotes, costText } from "../../display/cost";
import type { Wording } from "../../i18n/wording";
import type { Contents, SessionFacts, Speech, Tool, ToolUse, TranscriptEntry } from "../protocol";
import { codeBlock, diffBlock } from "./code";
import { icon } from "./icons";
import { type Branch, type Child, h } from "./tree";

/** An edit of up to this many lines starts unfolded. */
const SHORT_EDIT_LINES = 24;
/** The browser skips the groups of a long outline that are out of sight. */
const OUTLINE_GROUP = 100;

export function toolBadge({ hue, label }: Tool): Branch {
  return h("span.badge", { "data-hue": hue }, label);
}

/** Gives the badge of a session's agent, after those that its thread came through. */
export function routeBadges({ tool, cameThrough }: SessionFacts): Branch {
  return h(
    "span.route",
    {},
    cameThrough.flatMap((earlier) => [toolBadge(earlier), "→"]),
    toolBadge(tool),
  );
}

/** Marks an element as holding a transcript's own text, in which the page finds matches. */
function written(tree: Branch): Branch {
  return { ...tree, attributes: { ...tree.attributes, "data-written": true } };
}

export function markTags(words: Wording, { marks, companion, account }: SessionFacts): Branch[] {
  return [
    ...(companion ? [h("span.mark", { title: "Companion" }, "[C]")] : []),
    ...(account ? [h("span.mark", { title: "swapdex" }, `@${account}`)] : []),
    ...marks.map((mark) => h("span.mark", { "data-mark": mark }, words.strings.marks[mark])),
  ];
}

export function factsView(words: Wording, facts: SessionFacts): Branch {
  const { title, summary, directory, branch, model, turns, updated, cost } = facts;
  const price = cost && costText(cost, (amount) => words.dollars(amount));
  return h(
    "header.facts",
    {},
    h("h1", { dir: "auto" }, title),
    summary && h("p.synopsis", { dir: "auto" }, summary),
    h(
      "p.meta",
      {},
      routeBadges(facts),
      directory && h("span.setting", {}, icon("folder"), directory),
      branch && h("span.setting", {}, icon("branch"), branch),
      model && h("span.setting", {}, model),
      turns > 0 && h("span", {}, words.counted("turns", turns)),
      cost && price && h("span", { title: costNotes(cost, words).join("; ") }, price),
      h("time", {}, words.date(updated, "dateTime")),
      markTags(words, facts),
    ),
  );
}

function checklist(words: Wording, text: string): Branch {
  const { done, pending } = words.strings.page.transcript;
  const items = text.split(/\n(?=- \[.\] )/).map((line) => {
    const checked = line.startsWith("- [x]");
    const box = h("input", { type: "checkbox", disabled: true, checked, "aria-label": checked ? done : pending });
    const item = line.replace(/^- \[.\] /, "");
    return written(h("li.task", {}, box, line.startsWith("- [-]") ? h("s", {}, item) : item));
  });
  return h("ul.checklist", {}, items);
}

function inputView(words: Wording, { action, input, files }: ToolUse): Branch {
  if (action === "todo") return checklist(words, input);
  return written(action === "edit" ? diffBlock(input, files[0]) : codeBlock(input, action === "shell" ? "sh" : ""));
}

function toolView(words: Wording, use: ToolUse & TranscriptEntry, more: Child): Branch {
  const { tool, action, files, subject, input, output, outputIsList, failed, lines, label } = use;
  const outcomes: Partial<Record<Label, string>> = words.strings.transcript.outcomes;
  const { transcript } = words.strings.page;
  const open =
    outputIsList || action === "todo" || (action === "edit" && lines.added + lines.removed <= SHORT_EDIT_LINES);
  return h(
    "details.tool",
    { open, "data-failed": failed },
    h(
      "summary",
      {},
      icon(action ?? "tool"),
      h("b", {}, outcomes[label] ?? tool ?? transcript.output),
      files.length > 0 ? written(h("code", {}, files.join(", "))) : h("code", {}, subject),
      failed && h("small.minus", {}, transcript.failed),
      lines.added > 0 && h("small.plus", {}, `+${words.number(lines.added)}`),
      lines.removed > 0 && h("small.minus", {}, `−${words.number(lines.removed)}`),
      output && h("small", {}, words.counted("lines", lines.output)),
    ),
    input && inputView(words, use),
    output && (outputIsList ? checklist(words, output) : written(h("pre.output", {}, output))),
    more,
  );
}

function speechView(
  words: Wording,
  { role, label, time, body, turn }: Speech & TranscriptEntry,
  more: Branch | false,
): Child {
  const { transcript } = words.strings.page;
  const speakers: Partial<Record<Label, string>> = { ...words.strings.transcript.speakers, user: transcript.user };
  const prose = [written(h("div.prose", { dir: "auto" }, body)), ...(more ? [more] : [])];
  if (label !== role)
    return h(
      role === "user" ? "div.prompt" : "div.proposal",
      {},
      h("p.speaker", {}, h("b", {}, speakers[label])),
      prose,
    );
  if (role === "assistant") return prose;
  if (role === "recap" || role === "seed")
    return h("details.tool", {}, h("summary", {}, icon("list"), h("b", {}, speakers[role])), prose);
  const heading = h(
    "h2.speaker",
    {},
    h("b", {}, speakers[role]),
    time > 0 && h("time", {}, words.date(time, "dateTime")),
    h("a", { href: `#turn-${turn}` }, words.fill(transcript.turn, { number: turn })),
  );
  return h("div.prompt", { id: `turn-${turn}` }, heading, prose);
}

export function entryView(words: Wording, tool: Tool, entry: TranscriptEntry): Branch {
  const more = entry.clipped && h("button.show-all", { type: "button" }, words.strings.page.transcript.showAll);
  return h(
    "article.entry",
    { id: `entry-${entry.at}`, "data-at": entry.at, "data-turn": entry.turn, "data-label": entry.label },
    entry.opensReply && h("p.speaker", {}, toolBadge(tool)),
    entry.role === "tool" ? toolView(words, entry, more) : speechView(words, entry, more),
    imageNotes(entry.images, words.strings.transcript.image).map((note) => h("p.speaker", {}, note)),
  );
}

export function contentsSection(name: string, title: string, items: Branch[]): Child {
  return items.length > 0 && [h("h2", {}, title), h(`nav.${name}`, { "aria-label": title }, items)];
}

export function contentsSections(words: Wording, { turns, files }: Contents): Child[] {
  const { transcript } = words.strings.page;
  const turnItems = turns.map(({ prompt }, at) =>
    h("a", { href: `#turn-${at + 1}`, title: prompt }, h("small", {}, words.number(at + 1)), h("span", {}, prompt)),
  );
  const groups = Array.from({ length: Math.ceil(turns.length / OUTLINE_GROUP) }, (_, group) =>
    h("div.group", {}, turnItems.slice(group * OUTLINE_GROUP, (group + 1) * OUTLINE_GROUP)),
  );
  const fileItems = files.map(({ at, path, edits }) =>
    h(
      "a",
      { href: `#entry-${at}`, title: path },
      h("code", {}, h("bdi", {}, path)),
      h("small", {}, words.counted("edits", edits)),
    ),
  );
  return [
    contentsSection("outline", transcript.outline, groups),
    contentsSection("files", transcript.files, fileItems),
  ];
}
