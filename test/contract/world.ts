import { delimiter, join } from "node:path";
import { TempHome } from "../support/home";
import { TerminalRun } from "../support/terminal";
import type { ContractAgent } from "./agent";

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

/** A scratch home in which real agents talk to a mock that records every request. Declare it with `await using`. */
export class World {
  readonly home = new TempHome();
  /** Dots, a space and Chinese, which each agent encodes in its own way. */
  readonly project = this.home.mkdir("my.app 数据");
  readonly otherProject = this.home.mkdir("moved_app");
  readonly requests: Request[] = [];
  /** Answers a request in place of the default, which names the last marker word in the conversation. */
  respond?: (request: Request) => object | undefined;
  private readonly mock = new LLMock({ port: 0, logLevel: "silent" });

  static async start(...agents: ContractAgent[]) {
    const world = new World();
    const { home, mock } = world;
    mock.addFixture({ match: {}, response: (request: Request) => world.answer(request) });
    await mock.start();
    home.env.PATH = [join(INSTALLED, ".bin"), process.env.PATH].join(delimiter);
    home.env.TMPDIR = home.mkdir("tmp");
    const projects = [world.project, world.otherProject];
    for (const project of projects) Bun.spawnSync(["git", "init", "-q", project], { env: home.env });
    for (const agent of agents)
      Object.assign(home.env, agent.configure({ url: mock.url, projects, write: home.write.bind(home) }));
    return world;
  }

  private answer(request: Request) {
    this.requests.push(request);
    const marker =
      JSON.stringify(request.messages)
        .match(/\bask-\w+/g)
        ?.at(-1) ?? "ask-nothing";
    return this.respond?.(request) ?? { content: `The answer is ${marker.replace("ask-", "reply-")}.` };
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

  /** Types prompts into a new session, which alone puts them in the agent's history. Each ends with its `ask-WORD`. */
  async typeInto(agent: ContractAgent, prompts: string[]) {
    const waiting = [...prompts];
    let [awaited, shown, since] = ["", "", Date.now()];
    const step = async (screen: string, run: TerminalRun) => {
      // An agent is ready for a prompt when its screen has come to rest.
      if (screen !== shown || !screen) [shown, since] = [screen, Date.now()];
      if (!screen.includes(awaited) || Date.now() - since < (awaited ? 1500 : 5000)) return false;
      const prompt = waiting.shift();
      if (!prompt) return true;
      run.type(prompt.includes("\n") ? `\x1b[200~${prompt}\x1b[201~` : prompt);
      await Bun.sleep(1500);
      run.type("\r");
      awaited = prompt.replace(/.*ask-/s, "reply-");
      return false;
    };
    await this.onTerminal(agent, [agent.name], step, this.project);
    // Copilot's launcher exits before the program that it started has cleared up.
    await Bun.sleep(3000);
  }

  /** Sends `ask-WORD` through a cw command on a terminal, and gives the request and the screen that followed. */
  async converse(agent: ContractAgent, args: string[], word: string, alsoShown = "") {
    const answered = (screen: string) =>
      this.requestWith(`ask-${word}`) && screen.includes(`reply-${word}`) && screen.includes(alsoShown);
    const screen = await this.onTerminal(agent, [...args, `next ask-${word}`], answered);
    const request = this.requestWith(`ask-${word}`) as Request;
    return { screen, request, sent: JSON.stringify(request.messages) };
  }

  async [Symbol.asyncDispose]() {
    await this.mock.stop();
    this.home[Symbol.dispose]();
  }
}
