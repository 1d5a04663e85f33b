import { HOOK_EVENTS, type HookEvent, type HookReply } from "../../../agents/kit/integration";
import { runHook } from "../../../features/context/hooks/hook";
import { loadHost } from "../../../platform/host";
import { defineCommand } from "../command";
import { readHookInput } from "../hook-input";
import { print, warn } from "../output";

function isHookEvent(word: string | undefined): word is HookEvent {
  return HOOK_EVENTS.some((event) => event === word);
}

export const hook = defineCommand({
  usage: "start|prompt|stop|ask [TOOL]",
  details:
    "It takes the hook's JSON on stdin, and exits 0 whatever happens. start prints a briefing on the project's earlier\n" +
    "work. start and stop leave archiving to a second process, which is cw hooks run upkeep.",
  options: { reply: { value: "FORM", help: "how start prints: text (the default), json or nested-json" } },
  examples: ["cw hooks run start"],
  ignoresConfig: true,
  isHook: true,
  async run({ host, flags, words: [event, argument] }) {
    if (host.env.CW_JUDGE_RUN) return 0;
    if (event === "upkeep" || event === "keep") {
      const { upkeep } = await import("../../../features/upkeep/upkeep");
      await upkeep(await loadHost({ ...host, cwd: argument ?? host.cwd }), { extracts: event === "upkeep" });
    } else if (!isHookEvent(event)) warn(`cw hooks run takes one of ${HOOK_EVENTS.join(", ")}`);
    else {
      const reply = (flags.reply ?? "text") as HookReply;
      const text = await runHook(host, { event, tool: argument, reply, input: await readHookInput() });
      if (text) print(text);
    }
    return 0;
  },
});
