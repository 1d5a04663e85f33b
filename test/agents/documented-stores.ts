// Each store below holds the same conversation, in its agent's own format.
import { expect } from "bun:test";
import { pathToFileURL } from "node:url";
import { localDataFolder } from "../../src/agents/kit/editors";
import { jsonl } from "../support/jsonl";
import { editorPath, iso, SECONDS, START, text, writeJson, writeTables } from "./documented-support";

export const [PROMPT, REPLY, OUTPUT, TITLE] = ["add retry", "On it.", "no rule for zebra", "Retry uploads"];
const make = { command: "make" };
const uri = (path) => pathToFileURL(path).href;

export const chat = {
  creationDate: START,
  customTitle: TITLE,
  requests: [
    {
      timestamp: START,
      message: { text: PROMPT },
      response: [
        { kind: "thinking", value: "hm" },
        { value: "On " },
        { kind: "inlineReference", inlineReference: { path: "/work/it" } },
        { value: "." },
        {
          kind: "toolInvocationSerialized",
          toolSpecificData: { commandLine: { original: "make" }, terminalCommandOutput: { text: OUTPUT } },
        },
      ],
    },
  ],
};

export function workspace(home, cwd) {
  const folder = editorPath(home, "Code - Insiders", "workspaceStorage/abc");
  writeJson(home, `${folder}/workspace.json`, { folder: uri(cwd) });
  return `${folder}/chatSessions`;
}

/** `write` gives the file that holds the messages. */
export const stores = [
  {
    tool: "continue",
    ownFiles: true,
    updated: expect.any(String),
    write(home, cwd) {
      writeJson(home, ".continue/sessions/sessions.json", [{ sessionId: "T-1", dateCreated: String(START) }]);
      const toolCall = { id: "c1", function: { name: "run_terminal_command", arguments: JSON.stringify(make) } };
      const history = [
        { message: { role: "user", content: [text(PROMPT)] } },
        { message: { role: "thinking", content: "hm" } },
        {
          message: { role: "assistant", content: REPLY },
          toolCallStates: [{ toolCall, output: [{ content: OUTPUT }] }],
        },
        { message: { role: "tool", content: OUTPUT, toolCallId: "c1" } },
      ];
      const session = JSON.stringify({ title: TITLE, workspaceDirectory: uri(cwd), history });
      return home.write(".continue/sessions/T-1.json", `\ufeff${session}`);
    },
  },
  {
    tool: "gajae",
    ownFiles: true,
    write(home, cwd) {
      const said = (role, ...content) => ({ type: "message", timestamp: iso(), message: { role, content } });
      return home.write(
        ".gjc/agent/sessions/-app/2026-09-21T14-13-20-000Z_T-1.jsonl",
        jsonl(
          { type: "session", id: "T-1", cwd, title: TITLE },
          said("user", text(PROMPT)),
          said("assistant", text(REPLY), { type: "toolCall", name: "bash", arguments: make }),
          said("toolResult", text(OUTPUT)),
        ),
      );
    },
  },
  {
    tool: "devin",
    resume: ["devin", "--resume"],
    write: (home, cwd) =>
      writeTables(home, ".local/share/devin/cli/sessions.db", {
        sessions: [
          { id: "T-1", title: TITLE, working_directory: cwd, last_activity_at: SECONDS, hidden: 0 },
          { id: "put-away", hidden: 1 },
        ],
        message_nodes: [
          { role: "system", content: "You are an assistant." },
          { role: "user", content: PROMPT, message_id: "m1" },
          { role: "user", content: PROMPT, message_id: "m1" },
          { role: "user", content: "keep going", metadata: { is_user_input: false } },
          {
            role: "assistant",
            content: REPLY,
            tool_calls: [{ function: { name: "exec", arguments: JSON.stringify(make) } }],
          },
          "{broken",
          { role: "tool", content: OUTPUT },
        ].map((chat_message) => ({ session_id: "T-1", created_at: SECONDS, chat_message })),
      }),
  },
  {
    tool: "copilot-chat",
    ownFiles: true,
    write(home, cwd) {
      for (const id of ["a", "b", "c"]) writeJson(home, `${workspace(home, cwd)}/${id}.json`, { requests: [] });
      return writeJson(home, `${workspace(home, cwd)}/T-1.json`, chat);
    },
  },
  {
    tool: "copilot-chat",
    form: "change log",
    ownFiles: true,
    write: (home, cwd) =>
      home.write(
        `${workspace(home, cwd)}/T-1.jsonl`,
        jsonl(
          { kind: 0, v: { requests: [], workingDirectory: "file:///elsewhere" } },
          {
            kind: 2,
            k: ["requests"],
            v: [{ ...chat.requests[0], response: [{ value: "draft" }] }, { message: { text: "undone" } }],
          },
          { kind: 2, k: ["requests"], i: 1 },
          { kind: 2, k: ["requests", 0, "response"], i: 0, v: chat.requests[0].response },
          { kind: 1, k: ["requests", 7, "lost"], v: 1 },
          { kind: 1, k: ["customTitle"], v: TITLE },
          { kind: 3, k: ["workingDirectory"] },
        ),
      ),
  },
  {
    tool: "goose",
    resume: ["goose", "session", "--resume", "--session-id"],
    write: (home, cwd) =>
      writeTables(home, ".local/share/goose/sessions/sessions.db", {
        sessions: [
          { id: "T-1", name: TITLE, working_dir: cwd, updated_at: "2026-09-21 14:13:20" },
          { id: "helper", session_type: "sub_agent" },
        ],
        messages: [
          ["user", [text(PROMPT)]],
          ["user", [text("for the model alone")], { userVisible: false }],
          [
            "assistant",
            [text(REPLY), { type: "toolRequest", toolCall: { value: { name: "shell", arguments: make } } }],
          ],
          ["user", [{ type: "toolResponse", toolResult: { value: { content: [text(OUTPUT)] } } }]],
        ].map(([role, content_json, metadata_json = null], id) => {
          return { id, session_id: "T-1", role, content_json, metadata_json, created_timestamp: SECONDS };
        }),
      }),
  },
  {
    tool: "amp",
    resume: ["amp", "threads", "continue"],
    ownFiles: true,
    write: (home, cwd) =>
      writeJson(home, ".local/share/amp/threads/T-1.json", {
        title: TITLE,
        env: { initial: { trees: [{ uri: uri(cwd) }] } },
        messages: [
          { role: "user", content: [text(PROMPT)], meta: { sentAt: START } },
          { role: "assistant", content: [text(REPLY), { type: "tool_use", name: "Bash", input: { cmd: "make" } }] },
          { role: "user", content: [{ type: "tool_result", run: { result: { output: OUTPUT, exitCode: 0 } } }] },
        ],
      }),
  },
  {
    tool: "droid",
    ownFiles: true,
    resume: ["droid", "--resume"],
    write(home, cwd) {
      const said = (role, ...content) => ({ type: "message", timestamp: iso(), message: { role, content } });
      writeJson(home, ".factory/sessions/-app/T-1.settings.json", {});
      return home.write(
        ".factory/sessions/-app/T-1.jsonl",
        jsonl(
          { type: "session_start", title: PROMPT, sessionTitle: TITLE, cwd },
          said("user", text(PROMPT), text("Contents of /work/a.ts (lines 1-2 of 2):\nx")),
          said("assistant", text(REPLY), { type: "tool_use", name: "Execute", input: make }),
          { type: "todo_state" },
          said("user", { type: "tool_result", content: OUTPUT }),
        ),
      );
    },
  },
  {
    tool: "kiro",
    form: "CLI log",
    ownFiles: true,
    resume: ["kiro-cli", "chat", "--resume-id"],
    write(home, cwd) {
      const block = (kind, data) => ({ kind, data });
      writeJson(home, ".kiro/sessions/cli/T-1.json", { cwd, title: TITLE });
      return home.write(
        ".kiro/sessions/cli/T-1.jsonl",
        jsonl(
          block("Prompt", { content: [block("text", PROMPT)], meta: { timestamp: SECONDS } }),
          block("AssistantMessage", {
            content: [block("text", REPLY), block("toolUse", { name: "shell", input: make })],
          }),
          block("ToolResults", { content: [block("toolResult", { content: [block("text", OUTPUT)] })] }),
        ),
      );
    },
  },
  {
    tool: "kiro",
    form: "event log",
    ownFiles: true,
    write(home, cwd) {
      writeJson(home, ".kiro/sessions/abc/T-1/session.json", { workspacePaths: [cwd], title: TITLE });
      const payloads = [
        { type: "user", content: PROMPT },
        { type: "assistant", content: "...", operationType: "Reasoning" },
        { type: "assistant", content: REPLY },
        { type: "tool_call", toolName: "execute_bash", args: make },
        { type: "tool_result", content: OUTPUT },
      ];
      const events = payloads.map((payload) => ({ timestamp: iso(), payload }));
      return home.write(".kiro/sessions/abc/T-1/messages.jsonl", jsonl(...events));
    },
  },
  {
    tool: "kiro",
    form: "database",
    title: PROMPT,
    write(home, cwd) {
      const history = [
        {
          user: { content: { Prompt: { prompt: PROMPT } } },
          assistant: { ToolUse: { content: REPLY, tool_uses: [{ args: make }] } },
        },
        {
          user: { content: { ToolUseResults: { tool_use_results: [{ content: [{ Text: OUTPUT }] }] } } },
          assistant: {},
        },
      ];
      return writeTables(home, `${localDataFolder(home.host)}/kiro-cli/data.sqlite3`, {
        conversations_v2: [
          { key: cwd, conversation_id: "T-1", value: { history }, updated_at: START },
          { key: "/older", conversation_id: "T-1", value: { history: [] }, updated_at: START - 1 },
        ],
      });
    },
  },
  {
    tool: "antigravity",
    resume: ["agy", "--conversation"],
    write(home, cwd) {
      writeTables(home, ".gemini/antigravity-cli/conversation_summaries.db", {
        conversation_summaries: [{ conversation_id: "T-1", title: TITLE, workspace_uris: "[]" }],
      });
      home.write(".gemini/antigravity-cli/history.jsonl", jsonl({ conversationId: "T-1", workspace: cwd }));
      const step = (source, type, content, tool_calls) => ({ source, type, content, tool_calls, created_at: iso() });
      return home.write(
        ".gemini/antigravity-cli/brain/T-1/.system_generated/logs/transcript.jsonl",
        jsonl(
          step(
            "USER_EXPLICIT",
            "USER_INPUT",
            `<USER_REQUEST>${PROMPT}</USER_REQUEST><ADDITIONAL_METADATA>x</ADDITIONAL_METADATA>`,
          ),
          step("SYSTEM", "EPHEMERAL_MESSAGE", "a reminder"),
          step("MODEL", "PLANNER_RESPONSE", REPLY, [{ name: "run_command", args: { CommandLine: '"make"' } }]),
          step("MODEL", "RUN_COMMAND", `Created At: ${iso()}\n${OUTPUT}`),
        ),
      );
    },
  },
  {
    tool: "crush",
    resume: ["crush", "--session"],
    write(home, cwd) {
      writeJson(home, ".local/share/crush/projects.json", {
        projects: [{ path: cwd, data_dir: `${cwd}/.crush` }, { path: "/gone" }],
      });
      const part = (type, data) => ({ type, data });
      return writeTables(home, `${cwd}/.crush/crush.db`, {
        sessions: [
          { id: "T-1", title: TITLE, updated_at: SECONDS },
          { id: "title-run", parent_session_id: "T-1" },
        ],
        messages: [
          ["user", [part("text", { text: PROMPT }), part("finish", {})]],
          [
            "assistant",
            [part("text", { text: REPLY }), part("tool_call", { name: "bash", input: JSON.stringify(make) })],
          ],
          ["tool", [part("tool_result", { content: `${OUTPUT}\n\n<cwd>${cwd}</cwd>` })]],
        ].map(([role, parts]) => ({ session_id: "T-1", role, parts, created_at: SECONDS })),
      });
    },
  },
];
