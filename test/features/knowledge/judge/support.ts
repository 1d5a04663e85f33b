import { readdirSync } from "node:fs";
import type { MadeUpTool, Script } from "../../../../scripts/made-up/session";
import { TempHome } from "../../../support/home";

export const NOTE = "## Done\n- Fixed the lock in lock.ts\n\n## Why\n- It raced\n\n## Open\n- Add a test";

/** A scratch home with a vault, in which agents can be stubbed as judges. */
export class JudgeHome extends TempHome {
  readonly vault = this.mkdir("vault");

  constructor() {
    super();
    this.env.CW_VAULT = this.vault;
  }

  configure(config: object) {
    this.write(".config/crossweave/config.json", JSON.stringify(config));
  }

  /**
   * `reply` is fixed text, or a function that runs in the stub's own process. It is given the prompt, and the numbered
   * items in it as `[number, text]`.
   */
  stub(name: string, reply: string | ((prompt: string, items: [string, string][]) => unknown)) {
    const answer = typeof reply === "string" ? `() => ${JSON.stringify(reply)}` : reply.toString();
    this.fakeProgram(
      name,
      `const prompt = require("fs").readFileSync(0, "utf8");
      require("fs").appendFileSync(${JSON.stringify(this.path(`${name}.prompts`))}, JSON.stringify(prompt) + "\\n");
      const items = prompt.split(/^Number /m).slice(1).map((item) => [item.match(/\\d+/)[0], item]);
      Promise.resolve((${answer})(prompt, items)).then((text) => console.log(text));`,
    );
  }

  /** Stubs claude, and chooses it. */
  judge(reply: Parameters<JudgeHome["stub"]>[1]) {
    this.stub("claude", reply);
    this.configure({ judges: ["claude"] });
  }

  prompts(name = "claude"): string[] {
    return this.exists(`${name}.prompts`) ? Bun.JSONL.parse(this.read(`${name}.prompts`)) : [];
  }

  /** A session long enough for `cw note --all`. */
  longSession(prompt: string, script: Script = {}, tool: MadeUpTool = "claude") {
    const steps = [prompt, "now the tests", "and the docs"].flatMap((user) => [{ user }, { reply: "Done." }]);
    return this.session(tool, { ...script, steps });
  }

  repository(path: string) {
    this.write(`${path}/.git/HEAD`, "ref: refs/heads/main\n");
    return this.path(path);
  }

  /** The vault's Markdown files, but for the indexes. */
  vaultFiles() {
    return readdirSync(this.vault, { recursive: true, encoding: "utf8" })
      .map((path) => path.replaceAll("\\", "/"))
      .filter((path) => path.endsWith(".md") && !path.endsWith("_index.md"))
      .sort();
  }

  /** Writes a session's note, and gives its path. */
  async note({ id }: { id: string }) {
    const { stdout, stderr, code } = await this.cw("note", id);
    if (code !== 0) throw new Error(stderr);
    return stdout.trim();
  }
}
