// Records as the agents write them, for made-up sessions. They are written apart from cw's own native writers, so that
// a test does not check cw against itself.

export type Step =
  | { user: string; image?: string }
  | { reply: string }
  | { run: string; output: string; failed?: boolean }
  | { edit: string; from: string; to: string }
  | { todos: Record<string, "pending" | "completed"> }
  | { recap: string }
  /** An injected step is text under the user's role that nobody typed. */
  | { injected: string }
  | { title: string }
  /** Takes back this many turns. */
  | { rewind: number };

export interface Context {
  id: string;
  cwd: string;
  branch: string;
  /** Moves the session's clock on, and gives epoch milliseconds. */
  now(): number;
  uuid(): string;
  /** Gives random bytes in base64, as in a signature or encrypted reasoning. */
  noise(bytes: number): string;
}

export interface Format {
  /** The path is relative to the home folder. */
  path: string;
  sidecars?: Record<string, object>;
  opening?: object[];
  records(step: Step): object[];
}

interface Call {
  name: string;
  input: object;
  output: string;
  failed: boolean;
}

function callOf(step: Step): Call | undefined {
  if ("run" in step) return { name: "Bash", input: { command: step.run }, output: step.output, failed: !!step.failed };
  if ("edit" in step) {
    const input = { file_path: step.edit, old_string: step.from, new_string: step.to };
    return { name: "Edit", input, output: "The file has been updated.", failed: false };
  }
  if (!("todos" in step)) return undefined;
  const todos = Object.entries(step.todos).map(([content, status]) => ({ content, status }));
  return { name: "TodoWrite", input: { todos }, output: "The list has been updated.", failed: false };
}

/** Ids for a format whose records name their parent. `link` gives the next record's parent and its own id. */
function chain({ uuid }: Context): { link(step: Step): [string | null, string]; rewind(turns: number): string | null } {
  let last: string | null = null;
  const beforePrompts: (string | null)[] = [];
  return {
    link(step) {
      const parent = last;
      if ("user" in step) beforePrompts.push(parent);
      last = uuid();
      return [parent, last];
    },
    rewind(turns) {
      last = beforePrompts.splice(-turns)[0] ?? null;
      return last;
    },
  };
}

const iso = (time: number): string => new Date(time).toISOString();

function claude(context: Context): Format {
  const { id: sessionId, cwd, branch: gitBranch, now, uuid, noise } = context;
  const { link, rewind } = chain(context);
  return {
    path: `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}/${sessionId}.jsonl`,
    records(step) {
      const record = (type: string, fields: object): object => {
        const [parentUuid, own] = link(step);
        return {
          parentUuid,
          isSidechain: false,
          type,
          ...fields,
          uuid: own,
          timestamp: iso(now()),
          cwd,
          sessionId,
          gitBranch,
        };
      };
      const user = (content: unknown, fields = {}): object =>
        record("user", { message: { role: "user", content }, ...fields });
      const assistant = (block: object): object => {
        const usage = { input_tokens: 120, cache_read_input_tokens: 9000, output_tokens: 40 };
        return record("assistant", {
          message: { id: `msg_${uuid()}`, role: "assistant", model: "claude-sonnet", content: [block], usage },
        });
      };
      const call = callOf(step);
      if (call) {
        const id = `toolu_${uuid()}`;
        const result = { tool_use_id: id, type: "tool_result", content: call.output, is_error: call.failed };
        return [
          assistant({ type: "thinking", thinking: "", signature: noise(700) }),
          assistant({ type: "tool_use", id, name: call.name, input: call.input }),
          user([result], { toolUseResult: { stdout: call.output } }),
        ];
      }
      if ("user" in step) {
        const image = { type: "image", source: { type: "base64", media_type: "image/png", data: step.image } };
        return [
          user(step.image ? [{ type: "text", text: step.user }, image] : step.user, { origin: { kind: "human" } }),
        ];
      }
      if ("reply" in step) return [assistant({ type: "text", text: step.reply })];
      if ("injected" in step) return [user(`<system-reminder>${step.injected}</system-reminder>`, { isMeta: true })];
      if ("title" in step) return [{ type: "custom-title", customTitle: step.title, sessionId }];
      if ("recap" in step) {
        return [
          record("system", { subtype: "compact_boundary", parentUuid: null }),
          user(step.recap, { isCompactSummary: true }),
        ];
      }
      if ("rewind" in step) rewind(step.rewind);
      return [];
    },
  };
}

/** Writes a legacy rollout: speech as events, and rewinds as `thread_rolled_back`. */
function codex({ id, cwd, branch, now, uuid, noise }: Context): Format {
  const record = (type: string, payload: object): object => ({ timestamp: iso(now()), type, payload });
  const message = (role: string, ...content: object[]): object =>
    record("response_item", { type: "message", role, content });
  const began = iso(now());
  return {
    path: `.codex/sessions/${began.slice(0, 10).replaceAll("-", "/")}/rollout-${began.slice(0, 19).replaceAll(":", "-")}-${id}.jsonl`,
    opening: [record("session_meta", { id, timestamp: began, cwd, source: "cli", git: { branch } })],
    records(step) {
      const call = callOf(step);
      if (call) {
        const call_id = `call_${uuid()}`;
        const patch =
          "edit" in step &&
          `*** Begin Patch\n*** Update File: ${step.edit}\n@@\n-${step.from}\n+${step.to}\n*** End Patch`;
        const [name, input] = "run" in step ? ["exec_command", { cmd: step.run }] : [call.name, call.input];
        const request = patch
          ? { type: "custom_tool_call", name: "apply_patch", input: patch }
          : { type: "function_call", name, arguments: JSON.stringify(input) };
        const output = `Process exited with code ${Number(call.failed)}\nOutput:\n${call.output}`;
        return [
          record("response_item", { type: "reasoning", summary: [], encrypted_content: noise(1200) }),
          record("response_item", { ...request, call_id }),
          record("response_item", { type: `${request.type}_output`, call_id, output }),
          record("event_msg", {
            type: "token_count",
            info: { last_token_usage: { input_tokens: 9120, output_tokens: 40 } },
          }),
        ];
      }
      if ("user" in step) {
        const images = step.image ? [{ type: "input_image", image_url: `data:image/png;base64,${step.image}` }] : [];
        return [
          record("turn_context", { cwd, model: "gpt-codex" }),
          message("user", { type: "input_text", text: step.user }, ...images),
          record("event_msg", { type: "user_message", message: step.user }),
        ];
      }
      if ("reply" in step) {
        const said = record("event_msg", { type: "agent_message", message: step.reply });
        return [said, message("assistant", { type: "output_text", text: step.reply })];
      }
      if ("injected" in step)
        return [message("user", { type: "input_text", text: `# AGENTS.md instructions\n${step.injected}` })];
      if ("recap" in step) return [record("compacted", { message: step.recap })];
      return "rewind" in step ? [record("event_msg", { type: "thread_rolled_back", num_turns: step.rewind })] : [];
    },
  };
}

function kimi({ id, cwd, now, uuid }: Context): Format {
  const folder = `.kimi-code/sessions/wd_project_0123456789ab/${id}`;
  const event = (fields: object): object => ({ type: "context.append_loop_event", event: fields, time: now() });
  const appended = (text: string, kind: string): object => ({
    type: "context.append_message",
    message: { role: "user", content: [{ type: "text", text }], toolCalls: [], origin: { kind } },
    time: now(),
  });
  return {
    path: `${folder}/agents/main/wire.jsonl`,
    sidecars: {
      [`${folder}/state.json`]: { id, version: 2, cwd, createdAt: now(), agents: { main: { type: "main" } } },
    },
    opening: [{ type: "metadata", protocol_version: "1.5", created_at: now() }],
    records(step) {
      const call = callOf(step);
      if (call) {
        const toolCallId = `call_${uuid()}`;
        return [
          event({ type: "tool.call", toolCallId, name: call.name, args: call.input }),
          event({ type: "tool.result", toolCallId, result: { output: call.output, isError: call.failed } }),
        ];
      }
      if ("user" in step) {
        const prompt = {
          type: "turn.prompt",
          input: [{ type: "text", text: step.user }],
          origin: { kind: "user" },
          time: now(),
        };
        return [prompt, appended(step.user, "user")];
      }
      if ("reply" in step) return [event({ type: "content.part", part: { type: "text", text: step.reply } })];
      if ("injected" in step) return [appended(step.injected, "injection")];
      if ("recap" in step) return [{ type: "context.apply_compaction", summary: step.recap, time: now() }];
      return "rewind" in step ? [{ type: "context.undo", count: step.rewind, time: now() }] : [];
    },
  };
}

function buddy(root: string): (context: Context) => Format {
  return (context) => {
    const { id: sessionId, cwd, now, uuid } = context;
    const { link, rewind } = chain(context);
    return {
      path: `${root}/projects/${cwd.replace(/[/\\:]+/g, "-").replace(/^-/, "")}/${sessionId}.jsonl`,
      records(step) {
        const record = (type: string, fields: object): object => {
          const [parentId, id] = link(step);
          return { id, parentId: parentId ?? undefined, timestamp: now(), type, ...fields, sessionId, cwd };
        };
        const user = (text: string, providerData = {}): object =>
          record("message", { role: "user", content: [{ type: "input_text", text }], providerData });
        const call = callOf(step);
        if (call) {
          const callId = `call_${uuid()}`;
          const providerData = { toolResult: { rawResponse: { exitCode: Number(call.failed) } } };
          return [
            record("function_call", { callId, name: call.name, arguments: JSON.stringify(call.input) }),
            record("function_call_result", { callId, output: { type: "text", text: call.output }, providerData }),
          ];
        }
        if ("user" in step) return [user(step.user)];
        if ("reply" in step)
          return [record("message", { role: "assistant", content: [{ type: "output_text", text: step.reply }] })];
        if ("injected" in step) return [user(step.injected, { isMeta: true })];
        if ("recap" in step) return [user(`<cb_summary>${step.recap}</cb_summary>`, { isCompactInternal: true })];
        if ("title" in step)
          return [{ id: uuid(), timestamp: now(), type: "custom-title", customTitle: step.title, sessionId }];
        return "rewind" in step
          ? [{ id: uuid(), type: "resend-fork-notice", parentId: rewind(step.rewind) ?? undefined }]
          : [];
      },
    };
  };
}

function pi(root: string): (context: Context) => Format {
  return (context) => {
    const { id, cwd, now, uuid } = context;
    const { link, rewind } = chain(context);
    const began = iso(now());
    return {
      path: `${root}/agent/sessions/--${cwd.replace(/^\//, "").replace(/[/\\:]/g, "-")}--/${began.replace(/[:.]/g, "-")}_${id}.jsonl`,
      opening: [{ type: "session", version: 3, id, timestamp: began, cwd }],
      records(step) {
        const record = (type: string, fields: object): object => {
          const [parentId, own] = link(step);
          return { type, id: own, parentId, timestamp: iso(now()), ...fields };
        };
        const message = (role: string, block: object, fields = {}): object =>
          record("message", { message: { role, content: [block], ...fields } });
        const call = callOf(step);
        if (call) {
          const toolCallId = `call_${uuid()}`;
          return [
            message("assistant", { type: "toolCall", id: toolCallId, name: call.name, arguments: call.input }),
            message("toolResult", { type: "text", text: call.output }, { toolCallId, isError: call.failed }),
          ];
        }
        if ("user" in step) return [message("user", { type: "text", text: step.user })];
        if ("reply" in step) return [message("assistant", { type: "text", text: step.reply })];
        if ("injected" in step) return [message("system", { type: "text", text: step.injected })];
        if ("recap" in step) return [record("compaction", { summary: step.recap })];
        if ("title" in step) return [record("session_info", { name: step.title })];
        if ("rewind" in step) rewind(step.rewind);
        return [];
      },
    };
  };
}

export const FORMATS = {
  claude,
  codex,
  kimi,
  codebuddy: buddy(".codebuddy"),
  workbuddy: buddy(".workbuddy"),
  "workbuddy-ai": buddy(".workbuddy-ai"),
  step: pi(".stepcode"),
  pi: pi(".pi"),
};
