import { parseEditedJson } from "./edited-json";
import { CwError } from "./errors";
import { readText, type WriteOptions, writeAtomic } from "./files";

/** Nearly every file is as cw wrote it, and the strict parser reads that sooner. */
function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseEditedJson(text);
  }
}

/**
 * A `VersionedRecord` is the format of a JSON file of the user's data, which is an object with a `version` beside its
 * own fields.
 */
export class VersionedRecord<Shape extends object> {
  /** `isWhole` checks the fields by hand, because hooks read these files and zod takes 4 ms to load. */
  constructor(
    private readonly version: number,
    private readonly isWhole: (record: Partial<Shape>) => unknown,
    private readonly remedy = "correct it, or move it away",
  ) {}

  /** Gives undefined when there is no file. A damaged or later one is refused, so that no caller writes over it. */
  read(path: string): Shape | undefined {
    const damaged = (): CwError => new CwError(`${path} is damaged`, this.remedy);
    const text = readText(path);
    if (text === undefined) return undefined;
    let stored: { version?: number } | null;
    try {
      stored = parse(text) as typeof stored;
    } catch {
      throw damaged();
    }
    const { version = 0, ...record } = stored ?? {};
    if (version > this.version) throw new CwError(`${path} is from a newer cw`, "run cw update");
    if (version !== this.version || !this.isWhole(record)) throw damaged();
    return record as Shape;
  }

  write(path: string, record: Shape, options?: WriteOptions): void {
    writeAtomic(path, `${JSON.stringify({ version: this.version, ...record }, null, 2)}\n`, options);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Tells whether a field is an object whose every value passes `isWhole`. */
export function isTableOf<Value>(
  table: Record<string, Value> | undefined,
  isWhole: (value: Value | null) => unknown,
): boolean {
  return isObject(table) && Object.values(table).every(isWhole);
}
