import { readFileSync, rmSync } from "node:fs";
import type { Step } from "../../scripts/made-up/session";
import type { TempHome } from "./home";

/** Writes a Claude session with a subagent's run, `agent-a1`, that has some steps and may work in another folder. */
export function withRun(home: TempHome, steps: Step[], cwd?: string) {
  const parent = home.session("claude", "review the queue");
  const run = home.session("claude", { cwd, steps: [{ user: "look for faults" }, ...steps] });
  home.write(parent.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl"), readFileSync(run.path));
  rmSync(run.path);
  return parent;
}

/** Writes a session that two terminals carried on in turn. The one that tried walruses wrote turns 2 and 4. */
export function inTwoTerminals(home: TempHome) {
  const session = home.session("claude", { steps: [] });
  const turn = (id: string, parent: string | null, prompt: string, reply: string) =>
    [
      { type: "user", uuid: `${id}?`, parentUuid: parent, message: { role: "user", content: prompt } },
      { type: "assistant", uuid: id, parentUuid: `${id}?`, message: { content: [{ type: "text", text: reply }] } },
    ].map((record) => ({ ...record, cwd: home.dir, timestamp: new Date(++session.clock).toISOString() }));
  session.addRecords([
    ...turn("root", null, "choose a cache", "There are two ways."),
    ...turn("a1", "root", "try the first", "The walrus cache is in."),
    ...turn("b1", "root", "try the second", "The narwhal cache is in."),
    ...turn("a2", "a1", "measure the first", "It leaks tusks."),
    ...turn("b2", "b1", "measure the second", "It is quick."),
  ]);
  return session;
}

/** Writes a long session in which every turn mentions a pelican, and turn 60 is about its migration. */
export function withBuriedHit(home: TempHome) {
  const turn = (at: number): Step[] => [
    { user: `question ${at}.` },
    {
      reply: `answer ${at}: a pelican.\n\n${"More words.\n\n".repeat(40)}${at === 60 ? "The pelican migration failed." : ""}`,
    },
  ];
  return home.session("claude", { steps: Array.from({ length: 100 }, (_, at) => turn(at + 1)).flat() });
}
