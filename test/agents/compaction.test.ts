import { expect, test } from "bun:test";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { START, text } from "./documented-support";
import { reading } from "./fixtures/reading";
import { at, ID } from "./fixtures/stores";

const KIMI = `.kimi-code/sessions/wd_a/session_${ID}`;
const timestamp = at(1);

/** Each agent has its file, the records of one turn, and those of a compaction with some words. */
const STORES: Record<string, [string, object[], (words: string) => object[]]> = {
  claude: [
    `.claude/projects/-a/${ID}.jsonl`,
    ["user", "assistant"].map((type) => ({ type, timestamp, message: { content: [text("dig")] } })),
    (words) => {
      const content = `<command-name>/compact</command-name>\n<command-args>${words}</command-args>`;
      return [{ type: "user", timestamp, message: { content } }];
    },
  ],
  codebuddy: [
    `.codebuddy/projects/a/${ID}.jsonl`,
    ["user", "assistant"].map((role) => ({ type: "message", role, timestamp: START, content: "dig" })),
    (words) => [{ type: "message", role: "user", content: `/compact ${words}`, providerData: { skipRun: true } }],
  ],
  kimi: [
    `${KIMI}/agents/main/wire.jsonl`,
    ["user", "assistant"].map((role) => ({
      type: "context.append_message",
      time: START,
      message: { role, content: [text("dig")], origin: { kind: "user" } },
    })),
    (words) => [{ type: "full_compaction.begin", source: "manual", instruction: words || undefined }],
  ],
  qwen: [
    `.qwen/projects/-a/chats/${ID}.jsonl`,
    ["user", "assistant"].map((type) => ({ type, timestamp, message: { parts: [{ text: "dig" }] } })),
    (words) =>
      ["invocation", "result"].map((phase) => ({
        type: "system",
        subtype: "slash_command",
        systemPayload: { phase, rawCommand: `/compress ${words}` },
      })),
  ],
  copilot: [
    `.copilot/session-state/${ID}/events.jsonl`,
    ["user", "assistant"].map((role) => ({ type: `${role}.message`, timestamp, data: { content: "dig" } })),
    (words) => [{ type: "session.compaction_complete", data: { customInstructions: words || undefined } }],
  ],
};

test.each(Object.keys(STORES))("%s: the words that guide a compaction are kept, and start no work", async (tool) => {
  using home = new TempHome();
  const [path, turn, compact] = STORES[tool];
  home.write(`${KIMI}/state.json`, "{}");
  home.write(path, jsonl(...turn, ...compact(""), ...compact("keep the depth")));
  const { lines, overview } = await reading(home, tool);
  expect(lines).toEqual(["user: dig", "assistant: dig", expect.stringMatching(/^feedback: \/\w+ keep the depth$/)]);
  expect(overview).toMatchObject({ turns: 1, lastWords: "dig", ending: undefined });
});

test("pi: the summary of a branch that was left is read, and is not taken for the session's recap", async () => {
  using home = new TempHome();
  const said = (id: string, parentId: string | null, role: string, content: string) => ({
    type: "message",
    id,
    parentId,
    timestamp,
    message: { role, content },
  });
  home.write(
    `.pi/agent/sessions/--a--/2025-05-01T09-00-00-000Z_${ID}.jsonl`,
    jsonl(
      said("a", null, "user", "dig"),
      said("b", "a", "assistant", "Dug."),
      said("c", "b", "user", "try clay"),
      { type: "branch_summary", id: "d", parentId: "b", timestamp, summary: "Clay cracked." },
      said("e", "d", "user", "try stone"),
    ),
  );
  const { lines } = await reading(home, "pi");
  expect(lines).toEqual(["user: dig", "assistant: Dug.", "result: Clay cracked.", "user: try stone"]);
});

test("a session known only from the prompt history has what its commands said to the model", async () => {
  using home = new TempHome();
  const typed = ["/model opus", "/goal dig a well", "/goal clear", "/compact", "/compact keep the depth", "line it"];
  const lines = typed.map((display) => ({ display, timestamp: START, project: home.dir, sessionId: ID }));
  home.write(".claude/history.jsonl", jsonl(...lines));
  const { messages } = await home.json("show", ID, "--full");
  expect(messages.map(({ kind, role, text }) => `${kind ?? role}: ${text}`)).toEqual([
    "user: dig a well",
    "feedback: /compact keep the depth",
    "user: line it",
  ]);
});
