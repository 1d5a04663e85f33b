import type { Colors } from "picocolors/types";
import { agents } from "../../agents/registry";
import type { Span } from "../../catalog/search";
import type { Host } from "../../platform/host";
import { isTerminal } from "../../platform/terminal";

export type Palette = Omit<Colors, "isColorSupported">;

export const PLAIN = new Proxy({} as Palette, { get: (_, style) => (style === "then" ? undefined : String) });

function wantsColor({ env }: Host): boolean {
  if (env.CROSSWEAVE_COLOR === "always") return true;
  return env.CROSSWEAVE_COLOR !== "never" && !env.NO_COLOR && env.TERM !== "dumb" && isTerminal(1);
}

export async function palette(host: Host): Promise<Palette> {
  if (!wantsColor(host)) return PLAIN;
  // Unless it finds this flag, picocolors makes `process.stdout` as it loads, which costs several milliseconds.
  process.argv.push("--color");
  const { createColors }: typeof import("picocolors") = require("picocolors");
  process.argv.pop();
  return createColors(true);
}

const HUES = ["yellow", "cyan", "magenta", "green", "blue", "red"] as const;

export function toolColor(colors: Palette, tool: string): (text: string) => string {
  const position = agents.findIndex((agent) => agent.name === tool);
  return colors[HUES[Math.max(0, position) % HUES.length] ?? "cyan"];
}

/** Gives false on a console that is not set to UTF-8, which gets ASCII marks. */
export function drawsUnicode({ env, platform }: Host): boolean {
  if (platform === "win32") return Boolean(env.WT_SESSION || env.TERM_PROGRAM);
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG;
  return env.TERM !== "linux" && (!locale || /utf-?8/i.test(locale));
}

/** Marks the spans of a text; `rest` styles what lies between them. */
export function highlight(
  text: string,
  spans: Span[],
  colors: Palette,
  rest: (text: string) => string = String,
): string {
  let styled = "";
  let at = 0;
  for (const [start, end] of spans) {
    styled += rest(text.slice(at, start)) + colors.bold(colors.yellow(text.slice(start, end)));
    at = end;
  }
  return styled + rest(text.slice(at));
}
