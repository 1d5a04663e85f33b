import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { FORMATS, type Format, type Step } from "./formats";
import { Random } from "./random";

export type { Step };
export type MadeUpTool = keyof typeof FORMATS;

export interface Script {
  id?: string;
  /** The directory is the home folder by default. */
  cwd?: string;
  branch?: string;
  /** The start is in epoch milliseconds. By default it is a day ago, and later than that of the session made before. */
  start?: number;
  steps?: Step[];
  random?: Random;
}

const sharedRandom = new Random(1);
let lastStart = Date.now() - 86400e3;

function nextStart(): number {
  lastStart += 10_000;
  if (lastStart > Date.now() - 3600e3)
    throw new Error("default starts have run out; give a large store its own starts");
  return lastStart;
}

/** A `MadeUpSession` is a made-up session in a made-up home, for tests, the demo and the benchmark. */
export class MadeUpSession {
  readonly id: string;
  readonly cwd: string;
  readonly path: string;
  /** The clock holds the time of the latest record. Set it to move the next ones. */
  clock: number;
  private readonly format: Format;

  constructor(
    home: string,
    readonly tool: MadeUpTool,
    { id, cwd = home, branch = "main", start, steps = [], random = sharedRandom }: Script = {},
  ) {
    this.id = id ?? (tool === "kimi" ? "session_" : "") + random.uuid();
    this.cwd = cwd;
    this.clock = start ?? nextStart();
    this.format = FORMATS[tool]({
      id: this.id,
      cwd,
      branch,
      now: () => {
        this.clock += 100;
        return this.clock;
      },
      uuid: () => random.uuid(),
      noise: (bytes) => random.bytes(bytes).toString("base64"),
    });
    this.path = join(home, this.format.path);
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(this.path, "");
    for (const [path, value] of Object.entries(this.format.sidecars ?? {}))
      writeFileSync(join(home, path), JSON.stringify(value));
    this.addRecords(this.format.opening ?? []);
    this.add(...steps);
  }

  /** Appends to the transcript, and gives the number of bytes that took. */
  add(...steps: Step[]): number {
    return this.addRecords(steps.flatMap((step) => this.format.records(step)));
  }

  addRecords(records: object[]): number {
    const lines = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    appendFileSync(this.path, lines);
    utimesSync(this.path, new Date(this.clock + 1), new Date(this.clock + 1));
    return lines.length;
  }
}
