import { patch } from "@decimalturn/toml-patch";
import { CwError, describeError } from "../../../platform/errors";
import { appendJson, removeJson } from "./json-edit";

export type Path = (string | number)[];
type Tree = Record<string | number, unknown>;

export function isContainer(value: unknown): value is Tree {
  return typeof value === "object" && value !== null;
}

function valueAt(tree: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isContainer(value) ? value[key] : undefined), tree);
}

/** Gives `value` under each key of `path` in turn, where a number stands for a list. */
function nest(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

/** Gives a value as the TOML section that is appended for it. */
function tomlSection(text: string, path: Path, value: unknown): string {
  const section = `\n${Bun.TOML.stringify(nest(path, value) as object)}`;
  return text.includes("\r\n") ? section.replaceAll("\n", "\r\n") : section;
}

/**
 * A `SettingsFile` edits the text of another program's JSON or TOML settings. Every edit is read back and compared with
 * what was meant, so that none can damage the rest.
 */
export class SettingsFile {
  private readonly isToml: boolean;
  private tree: Tree;

  constructor(
    private readonly file: string,
    public text: string,
  ) {
    this.isToml = file.endsWith(".toml");
    if (!this.isToml && !text.trim()) this.text = "{}\n";
    try {
      this.tree = this.parse(this.text);
    } catch (error) {
      throw this.refusal(`is not valid ${this.isToml ? "TOML" : "JSON"} (${describeError(error)})`);
    }
    if (!isContainer(this.tree) || Array.isArray(this.tree)) throw this.refusal("does not hold an object");
  }

  get(path: Path): unknown {
    return valueAt(this.tree, path);
  }

  /** Adds a value, and any containers above it. A last key that is a number appends to a list. */
  add(path: Path, value: unknown): void {
    const depth = path.findIndex((_, at) => this.get(path.slice(0, at + 1)) === undefined);
    const [above, key, inner] = [path.slice(0, depth), path[depth] as Path[number], nest(path.slice(depth + 1), value)];
    const meant = this.parse(this.text);
    const parent = valueAt(meant, above);
    if (!isContainer(parent) || Array.isArray(parent) !== (typeof key === "number")) {
      throw this.refusal(`has an unexpected value at ${above.join(".")}`);
    }
    parent[key] = inner;
    this.edit(meant, () =>
      this.isToml
        ? this.text + tomlSection(this.text, path, value)
        : appendJson(this.text, above, typeof key === "number" ? undefined : key, inner),
    );
  }

  /** Removes a value, and the containers that this empties, short of those that `keeps`. */
  remove(path: Path, keeps: (container: Path) => boolean): void {
    let top = path;
    const holdsOneThing = (container: Path): boolean => Object.keys(this.get(container) as Tree).length === 1;
    while (top.length > 1 && holdsOneThing(top.slice(0, -1)) && !keeps(top.slice(0, -1))) top = top.slice(0, -1);
    const meant = this.parse(this.text);
    const [parent, key] = [valueAt(meant, top.slice(0, -1)) as Tree, top.at(-1) as Path[number]];
    if (Array.isArray(parent)) parent.splice(key as number, 1);
    else delete parent[key];
    this.edit(meant, () =>
      this.isToml ? this.text.replace(tomlSection(this.text, path, this.get(path)), "") : removeJson(this.text, top),
    );
  }

  private edit(meant: Tree, direct: () => string): void {
    // TOML that has inline tables, or that its agent has rewritten, cannot be edited a section at a time.
    const ways = this.isToml ? [direct, () => patch(this.text, meant)] : [direct];
    for (const way of ways) {
      try {
        const text = way();
        if (!Bun.deepEquals(this.parse(text), meant)) continue;
        [this.text, this.tree] = [text, meant];
        return;
      } catch {
        // What does not read back is no better than what reads back wrong.
      }
    }
    throw this.refusal("is laid out in a way that cw cannot edit safely");
  }

  private parse(text: string): Tree {
    return (this.isToml ? Bun.TOML.parse(text) : Bun.JSONC.parse(text)) as Tree;
  }

  private refusal(fault: string): CwError {
    return new CwError(`${this.file} ${fault}`, "it was left as it is; correct it and run this again");
  }
}
