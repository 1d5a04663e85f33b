import { decodePrintableKey, type KeyId, parseKey } from "@earendil-works/pi-tui";
import type { Theme } from "./theme";

/** A `Key` is a character, or a key by pi-tui's name for it. */
export type Key = KeyId | Uppercase<string>;

/** An `Action` is a line of a table of keys. Handling them, the bottom line and the `?` page all derive from it. */
export interface Action<Target> {
  keys: Key[];
  help: keyof Theme["strings"]["actions"];
  /** Puts it on the bottom line, as far as there is room. */
  hint?: keyof Theme["strings"]["hints"];
  /** Leaves it off the bottom line where it is of little use. */
  hintWhen?(target: Target): boolean;
  when?(target: Target): boolean;
  run(target: Target): void;
}

/** The ways out, and the way to every other key, are the last hints to go. */
const LASTING_HINTS: Action<never>["hint"][] = ["clear", "back", "quit", "help"];

/** A text field needs these keys for itself, beside characters. */
const EDITING_KEYS = ["space", "left", "right", "ctrl+d"];

/** Gives the key that some input stands for, in any of the terminal's keyboard protocols. */
export function keyOf(input: string): string {
  const typed = decodePrintableKey(input) ?? input;
  return /^[!-~]$/.test(typed) ? typed : (parseKey(typed) ?? "");
}

function usableKeys<Target>(action: Action<Target>, target: Target, typing: boolean): string[] {
  if (action.when?.(target) === false) return [];
  return typing ? action.keys.filter((key) => key.length > 1 && !EDITING_KEYS.includes(key)) : action.keys;
}

/** Runs the first action that some input asks for, and says whether there was one. */
export function dispatch<Target>(actions: Action<Target>[], target: Target, input: string, typing = false): boolean {
  const key = keyOf(input);
  const action = actions.find((candidate) => usableKeys(candidate, target, typing).includes(key));
  action?.run(target);
  return action !== undefined;
}

export function keyName(key: string, theme: Theme): string {
  const { words, strings } = theme;
  if (key.startsWith("ctrl+")) return words.fill(strings.withControl, { key: key.slice(5).toUpperCase() });
  if (key.startsWith("shift+")) return words.fill(strings.withShift, { key: keyName(key.slice(6), theme) });
  return strings.keyNames[key as keyof Theme["strings"]["keyNames"]] ?? (key.length > 1 ? key.toUpperCase() : key);
}

/** Gives the bottom line. Where it is too long, hints go from the end. */
export function hintLine<Target>(
  actions: Action<Target>[],
  target: Target,
  theme: Theme,
  width: number,
  typing = false,
): string {
  const { colors, strings } = theme;
  const hints = actions.flatMap((action) => {
    const [key] = usableKeys(action, target, typing);
    if (!key || !action.hint || action.hintWhen?.(target) === false) return [];
    const text = `${colors.bold(keyName(key, theme))} ${colors.dim(strings.hints[action.hint])}`;
    return [{ text, lasting: LASTING_HINTS.includes(action.hint) }];
  });
  const line = (): string => ` ${hints.map(({ text }) => text).join("  ")}`;
  while (hints.length > 1 && Bun.stringWidth(line()) > width) {
    const spare = hints.findLastIndex(({ lasting }) => !lasting);
    hints.splice(Math.max(0, spare), 1);
  }
  return line();
}

export interface Scrollable {
  /** `page` is how many lines are on show. */
  readonly page: number;
  step(direction: 1 | -1): void;
  scroll(lines: number): void;
}

export const MOVEMENT: Action<Scrollable>[] = [
  { keys: ["up", "k", "ctrl+p"], help: "up", run: (view) => view.step(-1) },
  { keys: ["down", "j", "ctrl+n"], help: "down", run: (view) => view.step(1) },
  { keys: ["pageUp"], help: "pageUp", run: (view) => view.scroll(-view.page) },
  { keys: ["pageDown"], help: "pageDown", run: (view) => view.scroll(view.page) },
  { keys: ["home", "g"], help: "first", run: (view) => view.scroll(Number.NEGATIVE_INFINITY) },
  { keys: ["end", "G"], help: "last", run: (view) => view.scroll(Number.POSITIVE_INFINITY) },
];
