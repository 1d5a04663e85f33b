import type { ContractAgent } from "./agent";
import { FINDING, type Reply, type Scene, SURVEY } from "./scenes";
import type { Request, World } from "./world";

/** Keys, the marks around a paste and the name of a command are not words. */
function wordsIn(input: string): string[] {
  return Bun.stripANSI(input)
    .replace(/^\/\w+|^\d$/, "")
    .split(/\s+/)
    .filter(Boolean);
}

/** Plays a scene on the agent's screen. The result has all the words that were typed, or that the mock said. */
export async function play(
  world: World,
  agent: ContractAgent,
  { args = [], isSlow, steps }: Omit<Scene, "turns" | "messages">,
) {
  world.isSlow = Boolean(isSlow);
  const said: string[] = [];
  const replies: Reply[] = [];
  world.respond = async ({ tools, messages }: Request) => {
    // After a turn, Kimi asks the model what the user might type next, with the whole conversation and its tools.
    if (!tools?.length || JSON.stringify(messages.at(-1)).includes("[SUGGESTION MODE")) return undefined;
    const isSubagent = said.includes(SURVEY) && !JSON.stringify(messages).includes(SURVEY);
    // A subagent that ended at once would not be in the background for long enough to be reported.
    if (isSubagent) await Bun.sleep(2000);
    const next = isSubagent ? FINDING : replies.shift();
    const reply = typeof next === "function" ? await next(world.home.dir) : next;
    if (typeof reply !== "string")
      return reply && "name" in reply
        ? { toolCalls: [{ ...reply, arguments: JSON.stringify(reply.arguments) }] }
        : reply;
    said.push(reply.replace(/<\/?proposed_plan>/g, ""));
    return { content: reply };
  };
  await world.perform(agent, [agent.name, "--", ...args], steps, (step) => {
    replies.push(...(step.replies ?? []));
    said.push(...step.input);
  });
  return said.flatMap(wordsIn);
}
