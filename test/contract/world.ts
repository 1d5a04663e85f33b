import { expect } from "bun:test";
import { delimiter, join } from "node:path";
import { TempHome } from "../support/home";
import { TerminalRun } from "../support/terminal";
import { until } from "../support/until";
import type { ContractAgent } from "./agent";
import type { Step } from "./scenes";

const INSTALLED = join(process.env.INSTALLED_AGENTS ?? "", "node_modules");
const { LLMock } = await import(join(INSTALLED, "@copilotkit/aimock/dist/index.js"));

/** A request in the mock's one shape, whichever API it came through. */
export interface Request {
  model: string;
  messages: { role: string; content: unknown; tool_calls?: unknown[] }[];
  tools?: unknown[];
}

/** Gives the tool calls and results in a request. */
export function toolTraffic({ messages }: Request) {
  return messages.flatMap(({ role, content, tool_calls }) => (role === "tool" ? [content] : (tool_calls ?? [])));
}

/** A key leaves no word on the screen, and a long paste is shown as a mark. */
function isEchoed(input: string, screen: string) {
  const lastWord = /\w{2,}(?=\W*$)/.exec(Bun.stripANSI(input))?.[0] ?? "";
  return screen.includes(lastWord) || (input.includes("\n") && /paste/i.test(screen));
}

/** A scratch home in which real agents talk to a mock that records every request. Declare it with `await using`. */
export class World {
  readonly home = new TempHome();
  readonly project: string;
  readonly otherProject = this.home.mkdir("moved_app");
  readonly requests: Request[] = [];
  /** Answers a request in place of the default, which names the last marker word in the conversation. */
  respond?: (request: Request) => object | undefined | Promise<object | undefined>;
  /** The mock sends 40 characters a second, which leaves time to type while it answers. */
  isSlow = false;
  private readonly mock = new LLMock({ port: 0, logLevel: "silent" });

  private constructor(folder: string) {
    this.project = this.home.mkdir(folder);
  }

  /** The project's name has a dot, a space and Chinese, which each agent encodes in its own way. */
  static start(...agents: ContractAgent[]) {
    return World.startIn("my.app 数据", ...agents);
  }

  static async startIn(folder: string, ...agents: ContractAgent[]) {
    const world = new World(folder);
    const { home, mock } = world;
    const response = (request: Request) => world.answer(request);
    mock.addFixture({ match: { predicate: () => world.isSlow }, response, chunkSize: 20, latency: 500 });
    mock.addFixture({ match: {}, response });
    await mock.start();
    home.env.PATH = [join(INSTALLED, ".bin"), process.env.PATH].join(delimiter);
    home.env.TMPDIR = home.mkdir("tmp");
    const projects = [world.project, world.otherProject];
    for (const project of projects) Bun.spawnSync(["git", "init", "-q", project], { env: home.env });
    for (const agent of agents)
      Object.assign(home.env, agent.configure({ url: mock.url, projects, write: home.write.bind(home) }));
    return world;
  }

  private async answer(request: Request) {
    this.requests.push(request);
    const marker =
      JSON.stringify(request.messages)
        .match(/\bask-\w+/g)
        ?.at(-1) ?? "ask-nothing";
    return (await this.respond?.(request)) ?? { content: `The answer is ${marker.replace("ask-", "reply-")}.` };
  }

  /** The conversation's own request that holds a text, as opposed to a titler's, which is offered no tools. */
  requestWith(text: string) {
    return this.requests.findLast(
      (request) => request.tools?.length && JSON.stringify(request.messages).includes(text),
    );
  }

  /** Runs cw in the project, and fails with its output unless it exits 0. */
  async cw(...args: string[]) {
    const { stdout, stderr, code } = await this.home.run(args, { cwd: this.project });
    if (code !== 0) throw new Error(`cw ${args.join(" ")} exited with ${code}:\n${stdout}\n${stderr}`);
    return stdout;
  }

  /** Has the agent answer `ask-heron` by a command that prints `seen-egret`, and gives that call and its result. */
  async runCommand(agent: ContractAgent) {
    const call = agent.shellCall("printf 'seen-%s' egret");
    this.respond = ({ tools, messages }) =>
      tools?.length && !messages.some(({ role }) => role === "tool")
        ? { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.arguments) }] }
        : undefined;
    await this.cw(agent.name, "-y", "-p", "explain ask-heron");
    this.respond = undefined;
    const request = this.requestWith("seen-egret");
    if (!request) throw new Error(`the command did not run: ${JSON.stringify(this.requests.map(toolTraffic))}`);
    return toolTraffic(request);
  }

  async sessions(tool: string) {
    return JSON.parse(await this.cw("full", "--tool", tool, "--json"));
  }

  /** Runs cw on a terminal, answering the agent's start-up questions, until `done`. Gives the screen. */
  async onTerminal(
    agent: ContractAgent,
    args: string[],
    done: (screen: string, run: TerminalRun) => unknown,
    cwd = this.home.dir,
  ) {
    using run = new TerminalRun(this.home, args, { cwd, cols: 140, rows: 120 });
    // Full-screen programs ask the terminal about itself, and wait for the answers.
    run.emulator.onData((answer) => run.type(answer));
    const dialogs = new Set(agent.dialogs);
    for (const deadline = Date.now() + 120_000; !(await done(run.screen, run)); await Bun.sleep(100)) {
      if (Date.now() > deadline) throw new Error(`cw ${args.join(" ")} got no further than:\n${run.screen}`);
      for (const dialog of dialogs) {
        if (!dialog[0].test(run.screen)) continue;
        await Bun.sleep(1000);
        run.type(dialog[1]);
        dialogs.delete(dialog);
      }
    }
    const { screen } = run;
    // Some agents write the last reply a moment after drawing it.
    await Bun.sleep(1000);
    run.child.kill("SIGTERM");
    await Promise.race([run.child.exited, Bun.sleep(5000)]);
    return screen;
  }

  /** Runs cw in the project on a terminal, and takes each step there once the screen has come to rest. */
  async perform(agent: ContractAgent, args: string[], steps: Step[], onStep?: (step: Step) => void) {
    const waiting = [...steps];
    let [shown, since] = ["", Date.now()];
    let last: Step | undefined;
    const next = async (screen: string, run: TerminalRun) => {
      if (screen !== shown || !screen) [shown, since] = [screen, Date.now()];
      if (!(last ? last.until.test(screen) : Date.now() - since > 5000)) return false;
      if (last) await Bun.sleep(1500);
      last = waiting.shift();
      if (!last) return true;
      onStep?.(last);
      for (const input of last.input) {
        run.type(input);
        // Keys that come in a burst are taken for a paste, and a busy agent reads all that has waited in one burst.
        await until(
          () => isEchoed(input, run.screen),
          () => `${input} was not echoed in:\n${run.screen}`,
        );
        await Bun.sleep(1500);
      }
      return false;
    };
    await this.onTerminal(agent, args, next, this.project);
  }

  /** Types prompts into a new session, which alone puts them in the agent's history. Each ends with its `ask-WORD`. */
  typeInto(agent: ContractAgent, prompts: string[]) {
    const steps = prompts.map((prompt) => ({
      input: [prompt.includes("\n") ? `\x1b[200~${prompt}\x1b[201~` : prompt, "\r"],
      until: new RegExp(prompt.replace(/.*ask-/s, "reply-")),
    }));
    return this.perform(agent, [agent.name], steps);
  }

  /** Sends `ask-WORD` through a cw command on a terminal, and gives the request and the screen that followed. */
  async converse(agent: ContractAgent, args: string[], word: string, alsoShown = "") {
    const answered = (screen: string) =>
      this.requestWith(`ask-${word}`) && screen.includes(`reply-${word}`) && screen.includes(alsoShown);
    const screen = await this.onTerminal(agent, [...args, `next ask-${word}`], answered);
    const request = this.requestWith(`ask-${word}`) as Request;
    return { screen, request, sent: JSON.stringify(request.messages) };
  }

  /** Whatever a test was about, it fails if an agent wrote a kind of record that cw does not know. */
  async [Symbol.asyncDispose]() {
    using home = this.home;
    await this.mock.stop();
    const { stores } = await home.json("doctor");
    const unknown = stores.flatMap(({ tool, unknownKinds }) =>
      Object.keys(unknownKinds).map((kind) => `${tool}: ${kind}`),
    );
    expect(unknown).toEqual([]);
  }
}
