import { chmodSync, readFileSync, rmSync } from "node:fs";
import { CwError } from "../../../platform/errors";
import { followLinks, statOf, unlessMissing, writeAtomic } from "../../../platform/files";
import { linkTarget } from "../../upkeep/install/launchers";
import type { Addition } from "./additions";
import { OWN_FILE_MARK } from "./guidance";
import { samePlace } from "./ledger";
import { isContainer, type Path, SettingsFile } from "./settings-file";

/** `outdated` is cw's, but not what this cw would write. `taken` is someone else's, in the spot that cw would use. */
export type AdditionState = "missing" | "current" | "outdated" | "taken";

const BOM = "\ufeff";
const HOOK_CALL = /\bhooks\W+run\W+(?:start|prompt|stop|ask)\b/;
/**
 * The pattern matches a whole command, so that neither another program's `hooks run` nor the user's own line around
 * cw's is taken for cw's hook.
 */
const CW_HOOK = /^(?:& )?(?:(["'])(?:[^"']*[\\/])?|(?:\S*[\\/])?)cw(?:\.exe)?\1 hooks run(?: [\w=-]+)+$/;
const [BEGIN, END] = ["<!-- crossweave: begin -->", "<!-- crossweave: end -->"];
/** A begin mark that has lost its end mark opens nothing, since what follows it may be the user's. */
const SECTION = new RegExp(`(?:\\r?\\n)?${BEGIN}(?:(?!${BEGIN})[^])*?${END}(?:\\r?\\n)?`);

/** Gives the command lines among an object's fields. A command with an argument list is joined into one. */
function commandLines(value: object): string[] {
  const { command, args } = value as { command?: unknown; args?: unknown };
  if (typeof command === "string" && Array.isArray(args))
    return [[`"${command.replaceAll(/["']/g, "_")}"`, ...args].join(" ")];
  return Object.values(value).filter((field) => typeof field === "string");
}

function everyCommandLine(value: unknown): string[] {
  return isContainer(value) ? [...commandLines(value), ...Object.values(value).flatMap(everyCommandLine)] : [];
}

/**
 * Tells where cw's hooks are below a list. The user may have put hooks of their own in the same item. `written` are
 * cw's command lines, by which a binary that has been renamed is known.
 */
function ownHooks(value: unknown, path: Path, written: string[]): Path[] {
  if (!isContainer(value)) return [];
  const isOwn = (line: string): boolean => HOOK_CALL.test(line) && (CW_HOOK.test(line) || written.includes(line));
  if (commandLines(value).some(isOwn)) return [path];
  return Object.entries(value).flatMap(([key, inner]) =>
    ownHooks(inner, [...path, Array.isArray(value) ? Number(key) : key], written),
  );
}

/** Tells whether `value` has all that `wanted` has. The user or the agent may have added to it. */
function covers(value: unknown, wanted: unknown): boolean {
  if (!isContainer(wanted) || !isContainer(value)) return value === wanted;
  if (!Array.isArray(wanted)) return Object.entries(wanted).every(([key, inner]) => covers(value[key], inner));
  return Array.isArray(value) && wanted.every((item) => value.some((candidate) => covers(candidate, item)));
}

/** An `AgentFile` is one of an agent's files, changed in memory until it is saved. */
export class AgentFile {
  private readonly original: string;
  private readonly bom: string;
  private text: string;

  /**
   * `found` names the containers that are not cw's to remove; `add` extends it. `ledger` is what setup has added before,
   * here or elsewhere.
   */
  constructor(
    readonly file: string,
    readonly found: Set<string>,
    private readonly ledger: Addition[],
  ) {
    const bytes = unlessMissing(() => readFileSync(file));
    if (!bytes && linkTarget(file))
      throw new CwError(`${file} is a link to nothing`, "it was left as it is; mend or remove it and run this again");
    const whole = bytes?.toString() ?? "";
    if (bytes && !bytes.equals(Buffer.from(whole)))
      throw new CwError(`${file} is not UTF-8 text`, "it was left as it is; save it as UTF-8 and run this again");
    this.bom = whole.startsWith(BOM) ? BOM : "";
    this.original = this.text = whole.slice(this.bom.length);
  }

  state(addition: Addition): AdditionState {
    if (addition.kind === "key") {
      const value = this.settings().get(addition.path);
      if (value === undefined) return "missing";
      if (covers(value, addition.value)) return "current";
      const recorded = this.recorded(addition);
      return recorded?.kind === "key" && covers(value, recorded.value) ? "outdated" : "taken";
    }
    if (addition.kind === "items") {
      const list = this.settings().get(addition.path);
      const count = this.hooksOf(addition).length;
      if (count === 0) return "missing";
      return count === addition.values.length && covers(list, addition.values) ? "current" : "outdated";
    }
    const text = this.text.replaceAll("\r\n", "\n");
    if (addition.kind === "section" ? !SECTION.test(text) : !text) return "missing";
    if (text.includes(addition.text)) return "current";
    return addition.kind === "section" || text.includes(OWN_FILE_MARK) || HOOK_CALL.test(text) ? "outdated" : "taken";
  }

  /** Puts an addition in, in place of an outdated one. */
  add(addition: Addition): void {
    const earlier = addition.kind === "key" ? (this.settings().get(addition.path) as object | undefined) : undefined;
    this.remove(addition);
    if (addition.kind === "key" || addition.kind === "items") {
      const settings = this.settings();
      const { path } = addition;
      for (const container of path.map((_, at) => path.slice(0, at + 1))) {
        const value = settings.get(container);
        if (isContainer(value) && Object.keys(value).length === 0) this.found.add(container.join("."));
      }
      if (addition.kind === "key") settings.add(path, { ...earlier, ...addition.value });
      else {
        const length = (): number => Object.keys(settings.get(path) ?? []).length;
        for (const value of addition.values) settings.add([...path, length()], value);
      }
      this.text = settings.text;
    } else if (addition.kind === "file") this.text = addition.text;
    else {
      const section = `${this.text ? "\n" : ""}${BEGIN}\n${addition.text}\n${END}\n`;
      this.text += this.text.includes("\r\n") ? section.replaceAll("\n", "\r\n") : section;
    }
  }

  remove(addition: Addition): void {
    if (addition.kind === "key" || addition.kind === "items") {
      const settings = this.settings();
      if (settings.get(addition.path) === undefined) return;
      const paths = addition.kind === "key" ? [addition.path] : this.hooksOf(addition);
      for (const path of paths.reverse()) {
        // A hook that is alone in its item takes the item with it, whatever else that says, such as a matcher.
        const item = path.slice(0, addition.path.length + 1);
        const alone = path.length > item.length && Object.keys(settings.get(path.slice(0, -1)) ?? []).length === 1;
        settings.remove(alone ? item : path, (container) => this.found.has(container.join(".")));
      }
      this.text = settings.text;
    } else if (addition.kind === "file") this.text = "";
    else {
      this.text = this.text
        .split(SECTION)
        .reduce((before, after) => before + (before && after && !before.endsWith("\n") ? "\n" : "") + after);
    }
  }

  get changed(): boolean {
    return this.text !== this.original;
  }

  get isBlank(): boolean {
    return ["", "{}"].includes(this.text.trim());
  }

  save(): void {
    // Dotfile managers make the file a link, which must stay one.
    const target = followLinks(this.file);
    const mode = (statOf(target)?.mode ?? 0o600) & 0o777;
    writeAtomic(target, this.bom + this.text, { mode });
    // The umask narrows the mode of a new file.
    chmodSync(target, mode);
  }

  /** A link is the user's even where setup made the file, so what it leads to is emptied instead. */
  delete(): void {
    if (linkTarget(this.file)) this.save();
    else rmSync(this.file, { force: true });
  }

  private recorded(addition: Addition): Addition | undefined {
    return this.ledger.find((earlier) => samePlace(earlier, addition));
  }

  private hooksOf(addition: Addition & { kind: "items" }): Path[] {
    const written = everyCommandLine([addition, this.recorded(addition)]);
    return ownHooks(this.settings().get(addition.path), addition.path, written);
  }

  private settings(): SettingsFile {
    return new SettingsFile(this.file, this.text);
  }
}
