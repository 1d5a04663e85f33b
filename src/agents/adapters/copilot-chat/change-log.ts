// VS Code stores a chat as a log of changes to one JSON object.
import { readRecords } from "../../../platform/records";

type Container = Record<string | number, unknown>;

interface Change {
  kind?: number;
  /** `k` is the path to the value that changes. */
  k?: (string | number)[];
  v?: unknown;
  /** `i` is where an array is cut before it is added to. */
  i?: number;
}

const [REPLACE_ALL, SET, APPEND, DELETE] = [0, 1, 2, 3];

/** Only own properties are followed, so that a path cannot lead into a prototype. */
function own(container: unknown, key: string | number): unknown {
  return Object.hasOwn(container as Container, key) ? (container as Container)[key] : undefined;
}

function apply(state: unknown, { kind, k: path = [], v: value, i: cut }: Change): void {
  const parent = path.slice(0, -1).reduce(own, state) as Container;
  const key = path.at(-1);
  if (key === undefined || key === "__proto__") throw new TypeError("a change needs a path");
  if (kind === SET) parent[key] = value;
  else if (kind === DELETE) delete parent[key];
  else if (kind === APPEND) parent[key] = ((own(parent, key) ?? []) as unknown[]).slice(0, cut).concat(value ?? []);
}

/** `skipped` counts the changes that could not be applied. */
export async function replay<State>(path: string): Promise<{ state: State | undefined; skipped: number }> {
  let state: unknown;
  const { skipped } = await readRecords<Change>(path, (change) => {
    if (change.kind === REPLACE_ALL) state = change.v;
    else apply(state, change);
  });
  return { state: state as State | undefined, skipped };
}
