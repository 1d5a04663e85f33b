// Whatever agents and the user do, in whatever order, and wherever cw is killed: no message that was archived is lost,
// and nothing of a forgotten session comes back. Each message has a word of its own, by which the model follows it.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import type { Random } from "../../scripts/made-up/random";
import type { MadeUpSession } from "../../scripts/made-up/session";
import { listFiles } from "../../src/platform/files";
import { TempHome } from "../support/home";
import { connect } from "../ui/mcp/support";
import { api, serve } from "../ui/web/support";
import * as faults from "./faults";

const STEPS = 70;
const KEY = `ghp_${"a1B2".repeat(9)}`;
const wordsIn = (text: string) => new Set(text.match(/w\d+x\d+z/g));

interface Subject {
  number: number;
  file: MadeUpSession;
  /** These words were in the transcript when a command that archives ran to its end. */
  archived: Set<string>;
  forgotten: boolean;
}

class World {
  readonly home = new TempHome();
  readonly subjects: Subject[] = [];
  readonly log: string[] = [];
  private words = 0;
  private clock = Date.now() - 86400e3;

  constructor(private readonly random: Random) {}

  get remembered() {
    return this.subjects.filter(({ forgotten }) => !forgotten);
  }

  private turn(number: number) {
    const word = () => `w${number}x${++this.words}z`;
    const secret = this.random.pick(["", KEY]);
    return [{ user: `ask ${word()} ${secret}` }, { run: "make", output: word() }, { reply: `say ${word()}` }];
  }

  private write(number: number, tool: string, id?: string) {
    this.clock += 10_000;
    return this.home.session(tool, { id, start: this.clock, steps: this.turn(number) });
  }

  /** A rewritten Codex session has another file than it had, and the one from the trash may then be beside it. */
  private pathsOf({ file }: Subject) {
    const stores = [".claude", ".codex"].flatMap((store) => listFiles(this.home.path(store)));
    return stores.filter((path) => path.endsWith(`${file.id}.jsonl`));
  }

  /** The newest file is the session. */
  private pathOf(subject: Subject) {
    return this.pathsOf(subject).at(-1);
  }

  private expire(subject: Subject) {
    for (const path of this.pathsOf(subject)) rmSync(path);
  }

  add() {
    const number = this.subjects.length;
    const file = this.write(number, number % 2 ? "codex" : "claude");
    this.subjects.push({ number, file, archived: new Set(), forgotten: false });
  }

  /** Runs cw, and one time in three has it killed on the way. The result says whether it succeeded. */
  private async cw(...args: string[]) {
    const calls = this.random.pick([...faults.STEPS, faults.WRITES, faults.WRITES]);
    const nth = 1 + this.random.below(calls === faults.WRITES ? 80 : 4);
    const isKilled = faults.canKill && this.random.below(3) === 0;
    const run = await faults.runUnder(this.home, isKilled ? faults.killedAt(calls, nth) : ["env"], args);
    this.log.push(`  ${run.signal ? `killed at ${calls} ${nth}` : `exit ${run.code} ${run.stderr.split("\n")[0]}`}`);
    return run.code === 0;
  }

  async archive(...args: string[]) {
    if (!(await this.cw(...args))) return;
    for (const subject of this.remembered) {
      const path = this.pathOf(subject);
      if (path) subject.archived = subject.archived.union(wordsIn(this.home.read(path)));
    }
  }

  async act() {
    const subject = this.random.pick(this.random.below(8) ? this.remembered : this.subjects);
    const { number, file } = subject;
    const path = this.pathOf(subject);
    const actions = {
      append: () => {
        this.clock += 10_000;
        if (path) Object.assign(file, { path, clock: this.clock }).add(...this.turn(number));
      },
      rewrite: () => {
        this.expire(subject);
        subject.file = this.write(number, file.tool, file.id);
      },
      shorten: () => path && writeFileSync(path, this.home.read(path).replace(/(.*\n){3}$/, "")),
      empty: () => path && writeFileSync(path, ""),
      expire: () => this.expire(subject),
      index: () => this.archive("index"),
      search: () => this.archive("search", "say", "--json"),
      delete: () => this.cw("delete", file.id, "--force", "-y"),
      restore: () => this.cw("restore", file.id),
      forget: () => this.forget(subject),
    };
    const often = ["append", "append", "index", "index", "search", "expire", "restore", "restore"];
    const name = this.random.pick(
      [...Object.keys(actions), ...often].filter((one) => one !== "forget" || this.random.below(2)),
    );
    this.log.push(`${name} ${number}`);
    await actions[name]();
  }

  private async forget(subject: Subject) {
    await this.cw("forget", subject.file.id, "-y");
    const list = ".local/share/cw/forgotten.json";
    if (subject.forgotten || !this.home.exists(list) || !this.home.read(list).includes(subject.file.id)) return;
    subject.forgotten = true;
    // A previous copy that was restored is a session of its own.
    for (const { id, path } of await this.home.json("full", "--all")) {
      const { stdout } = await this.home.cw("show", id, "--full");
      if (stdout.includes(`w${subject.number}x`)) expect((await this.home.cw("forget", id, "-y")).code, path).toBe(0);
    }
    this.add();
  }

  /** Gives the words in every copy, in the archive or in the trash. */
  stored() {
    const texts = listFiles(this.home.path(".local/share/cw"))
      .filter((path) => path.endsWith("archive.db"))
      .flatMap((path) => {
        using db = new Database(path);
        const hasBlocks = db.query("SELECT 1 FROM sqlite_schema WHERE name = 'blocks'").get();
        const frames = hasBlocks ? db.query("SELECT data FROM blocks").values().flat() : [];
        return frames.map((frame) => Bun.zstdDecompressSync(frame).toString());
      });
    return wordsIn(texts.join());
  }

  /** Gives all that a session now says, or nothing if there is none. */
  private async said(id: string) {
    return (await this.home.cw("show", id, "--full")).stdout;
  }

  /** Gives the words that a user gets by restoring all there is of a session. */
  async recovered(subject: Subject) {
    const { id } = subject.file;
    let text = await this.said(id);
    const entries = async () => (await this.home.json("restore")).filter((entry) => entry.id === id);
    while ((await entries()).some(({ from }) => from === "trash")) {
      // cw puts no file back over another.
      await this.home.cw("index");
      this.expire(subject);
      expect(await this.home.cw("restore", id), this.log.join("\n")).toMatchObject({ code: 0 });
    }
    await this.home.cw("index");
    text += await this.said(id);
    for (let copy = 1; ; copy++) {
      const { stdout, stderr } = await this.home.cw("restore", id, "--copy", String(copy), "--json");
      if (stdout) text += await this.said(JSON.parse(stdout).id);
      else if (!stderr.includes("nothing was said")) return wordsIn(text);
    }
  }

  /** Gives what every interface has to say about a forgotten session. */
  async told({ file: { id, tool } }: Subject) {
    const { home } = this;
    const texts: string[] = [];
    const commands = [["full", "--all"], ["search", "say", "--all"], ["restore"], ["machines"]].map((args) => [
      ...args,
      "--json",
    ]);
    for (const args of [
      ...commands,
      ["show", id],
      ["restore", id],
      ["load"],
      ["hooks", "run", "start"],
      ["export", "--out", "out"],
    ])
      texts.push((await home.cw(...args)).stdout);
    texts.push(
      (await home.run(["peer"], { input: JSON.stringify({ version: 1, ask: "session", tool, id, original: true }) }))
        .stdout,
    );
    await using web = await serve(home);
    await using mcp = await connect(home);
    for (const route of ["sessions", "chunk"])
      texts.push(await (await api(web, route, route === "chunk" ? { tool, id } : {})).text());
    texts.push(
      await mcp.call("list-sessions"),
      await mcp.call("read-session", { id }),
      await mcp.call("project-context"),
    );
    return [...texts, ...listFiles(home.path("out")).map((path) => home.read(path))].join();
  }
}

test.skipIf(process.platform === "win32").each(Array.from({ length: 2 * faults.ROUNDS }, (_, round) => round))(
  "no order of changes, commands and kills loses an archived message or returns a forgotten one: round %d",
  async (round) => {
    const world = new World(faults.seeded(`model ${round}`));
    using _ = world.home;
    for (let count = 0; count < 2; count++) world.add();
    while (world.subjects[0].archived.size === 0) await world.archive("index");
    const lost = (subject: Subject, held: Set<string>) => [...subject.archived.difference(held)];
    for (let step = 0; step < STEPS; step++) {
      await world.act();
      const stored = world.stored();
      for (const subject of world.remembered) expect(lost(subject, stored), world.log.join("\n")).toEqual([]);
    }
    for (const subject of world.subjects) {
      const context = `session ${subject.number}\n${world.log.join("\n")}`;
      if (subject.forgotten) expect(await world.told(subject), context).not.toContain(`w${subject.number}x`);
      else expect(lost(subject, await world.recovered(subject)), context).toEqual([]);
    }
  },
  faults.TIMEOUT_MS,
);
