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
  /** These of its keys work in a text field too while that is empty, since no search needs to start with them. */
  opening?: Key[];
  when?(target: Target): boolean;
  run(target: Target): void;
}

/** The ways out, and the way to every other key, are the last hints to go. */
const LASTING_HINTS: Action<never>["hint"][] = ["clear", "back", "quit", "help"];

/** `Typing` says whether a text field has the keyboard, and whether the user has begun to type in it. */
export type Typing = "no" | "ready" | "begun";

/** A text field needs these keys for itself, beside characters. */
const EDITING_KEYS = ["space", "left", "right", "ctrl+d"];

/** pi-tui reads Alt-N and Alt-P as arrows, and does not name the Home and End of tmux and the Linux console. */
const MISREAD_KEYS = new Map([
  ["\x1bn", "alt+n"],
  ["\x1bp", "alt+p"],
  ["\x1b[1~", "home"],
  ["\x1b[4~", "end"],
]);

/** Gives the key that some input stands for, in any of the terminal's keyboard protocols. */
export function keyOf(input: string): string {
  const typed = decodePrintableKey(input) ?? input;
  return /^[!-~]$/.test(typed) ? typed : (MISREAD_KEYS.get(typed) ?? parseKey(typed) ?? "");
}

/** Gives those of an action's keys that a text field leaves to it. */
export function keysWhile({ keys, opening }: Action<never>, typing: Typing): string[] {
  const isFree = (key: Key): boolean => key.length > 1 && !EDITING_KEYS.includes(key);
  return keys.filter((key) => typing === "no" || isFree(key) || (typing === "ready" && opening?.includes(key)));
}

function usableKeys<Target>(action: Action<Target>, target: Target, typing: Typing): string[] {
  return action.when?.(target) === false ? [] : keysWhile(action, typing);
}

/** Runs the first action that some input asks for, and says whether there was one. */
export function dispatch<Target>(
  actions: Action<Target>[],
  target: Target,
  input: string,
  typing: Typing = "no",
): boolean {
  const key = keyOf(input);
  const action = actions.find((one) => one.keys.includes(key as Key) && usableKeys(one, target, typing).includes(key));
  action?.run(target);
  return action !== undefined;
}

export function keyName(key: string, theme: Theme): string {
  const { words, strings } = theme;
  if (key.startsWith("ctrl+")) return words.fill(strings.withControl, { key: key.slice(5).toUpperCase() });
  if (key.startsWith("alt+")) return words.fill(strings.withAlt, { key: key.slice(4).toUpperCase() });
  if (key.startsWith("shift+")) return words.fill(strings.withShift, { key: keyName(key.slice(6), theme) });
  return strings.keyNames[key as keyof Theme["strings"]["keyNames"]] ?? (key.length > 1 ? key.toUpperCase() : key);
}

type Hint = [key: string, hint: NonNullable<Action<never>["hint"]>];

/** Where the line is too long, hints go from the end. */
function fitHints(hints: Hint[], theme: Theme, width: number): string {
  const { colors, strings } = theme;
  const text = ([key, hint]: Hint): string => `${colors.bold(keyName(key, theme))} ${colors.dim(strings.hints[hint])}`;
  const line = ` ${hints.map(text).join("  ")}`;
  if (hints.length < 2 || Bun.stringWidth(line) <= width) return line;
  const spare = hints.findLastIndex(([, hint]) => !LASTING_HINTS.includes(hint));
  return fitHints(hints.toSpliced(Math.max(0, spare), 1), theme, width);
}

/** The bottom line seldom changes from one key to the next. */
const hintLines = new Map<string, string>();

export function hintLine<Target>(
  actions: Action<Target>[],
  target: Target,
  theme: Theme,
  width: number,
  typing: Typing = "no",
): string {
  const hints = actions.flatMap((action): Hint[] => {
    if (!action.hint || action.hintWhen?.(target) === false) return [];
    const [key] = usableKeys(action, target, typing);
    return key ? [[key, action.hint]] : [];
  });
  return hintLines.getOrInsertComputed(JSON.stringify([width, hints]), () => fitHints(hints, theme, width));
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
