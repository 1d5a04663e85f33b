// The two lines above the list say which sessions it holds, and how many.
import { type Host, tildePath } from "../../platform/host";
import { oneLine } from "../../session/text";
import { toolColor } from "../display/colors";
import { clip, clipStart } from "../display/columns";
import { inverse, spread } from "./layout";
import type { SessionList } from "./session-list";
import type { Theme } from "./theme";

export function tabsLine(list: SessionList, host: Host, theme: Theme, width: number): string {
  const { colors, glyphs, words, strings } = theme;
  const { tool, directory, hidden } = list;
  const { tools, sharedProject } = list.listing;
  const place = directory && clipStart(oneLine(tildePath(host, directory), 1000), width >> 2);
  const within = (name: string): string => words.fill(strings.list.inDirectory, { directory: name });
  const right = [
    place ? colors.yellow(within(place)) : sharedProject && colors.dim(within(clip(sharedProject, width >> 2))),
    hidden && colors.yellow(strings.list.hiddenShown),
  ]
    .filter(Boolean)
    .join(glyphs.separator);
  const total = tools.values().reduce((sum, count) => sum + count, 0);
  const tabs = [[undefined, total] as const, ...tools].map(([name, count]) => {
    const label = ` ${name ?? strings.list.allTools} ${words.number(count)} `;
    return name === tool ? colors.bold(inverse(label)) : name ? toolColor(colors, name)(label) : label;
  });
  // With more tools than fit, the row slides to keep the chosen one in sight.
  const chosen = [undefined, ...tools.keys()].indexOf(tool);
  const room = width - Bun.stringWidth(right) - 5;
  let first = 0;
  while (first < chosen && Bun.stringWidth(tabs.slice(first, chosen + 1).join("")) > room) first++;
  return spread(` ${tabs.slice(first).join("")}`, right, width - 1);
}

function progressText(list: SessionList, { words, strings: { list: strings } }: Theme): string {
  const { lister, searcher, loaded, count, text, limited, answer } = list;
  const share = ({ percent }: { percent: number }): string => words.percent(percent / 100);
  if (text && searcher.delay === "waiting") return strings.waitingForIndex;
  if (text && typeof searcher.delay === "object") return words.fill(strings.indexing, { share: share(searcher.delay) });
  if (!loaded && lister.busy)
    return typeof lister.delay === "object"
      ? `${words.strings.listing.reading} ${share(lister.delay)}`
      : strings.loading;
  if (!text) return words.counted("sessions", count);
  if (limited) return words.fill(strings.matchesSoFar, { count });
  return searcher.busy && answer !== "whole" ? strings.searching : words.counted("matches", count);
}

export function statusText(list: SessionList, theme: Theme): string {
  const { colors, glyphs, words, strings } = theme;
  const { size: count } = list.chosen;
  const chosen = count > 0 ? colors.magenta(words.fill(strings.list.chosen, { count })) + glyphs.separator : "";
  return chosen + colors.dim(progressText(list, theme));
}
