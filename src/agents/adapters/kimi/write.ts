import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CwError } from "../../../platform/errors";
import { readJson, writeAtomic } from "../../../platform/files";
import type { Source } from "../../../session/model";
import { portableId } from "../../../session/text";
import type { NewSession } from "../../agent";
import {
  copyFolder,
  copyTranscript,
  createTranscript,
  createWhole,
  dataUrl,
  type JsonRecord,
  type Move,
  type NewMessage,
  realDirectory,
} from "../../kit/write";
import { type KimiState, statePath } from "./read";

const WIRE = join("agents", "main", "wire.jsonl");

/** Each process that has a session open keeps a file in this folder of it. */
export const PRESENCE = "presence";

function sessionFolder(root: string, cwd: string, id: string): string {
  const slug = basename(cwd)
    .toLowerCase()
    .replace(/[^a-z0-9._-]+/g, "-")
    .replace(/^-+|-+$/g, "")
    .slice(0, 40)
    .replace(/-+$/, "");
  const hash = Bun.CryptoHasher.hash("sha256", cwd, "hex").slice(0, 12);
  return join(root, "sessions", `wd_${slug || "workspace"}_${hash}`, id);
}

const newId = (): string => `session_${crypto.randomUUID()}`;

function messageRecord({ role, text, time, images = [] }: NewMessage): object {
  const content = [
    { type: "text", text },
    ...images.map((image) => ({ type: "image_url", imageUrl: { url: dataUrl(image) } })),
  ];
  const origin = role === "user" ? { kind: "user" } : undefined;
  return { type: "context.append_message", message: { role, content, toolCalls: [], origin }, time };
}

export async function writeKimi({ root, title, messages, id = newId(), ...session }: NewSession): Promise<string> {
  const cwd = realDirectory(session.cwd);
  const [createdAt, updatedAt] = [messages[0]?.time, messages.at(-1)?.time];
  const state = {
    id,
    version: 2,
    cwd,
    createdAt,
    updatedAt,
    title,
    titleKind: "custom",
    agents: { main: { type: "main" } },
  };
  await createWhole(sessionFolder(root, cwd, id), (draft) => {
    writeAtomic(join(draft, "state.json"), JSON.stringify(state));
    createTranscript(join(draft, WIRE), [
      { type: "metadata", protocol_version: "1.5", created_at: createdAt },
      ...messages.map(messageRecord),
    ]);
  });
  return id;
}

/** `custom` is the kind that kimi's titler never replaces. updatedAt stays, so the session keeps its age. */
export function renameKimi(source: Source, title: string): void {
  const state = { ...readJson<KimiState>(statePath(source)), title, titleKind: "custom", isCustomTitle: true };
  writeAtomic(statePath(source), JSON.stringify(state));
}

export async function migrateKimi(source: Source, move: Move): Promise<string> {
  const { root, sequel, id = newId() } = move;
  const cwd = realDirectory(move.to);
  const folder = sessionFolder(root, cwd, id);
  const state = readJson<KimiState & { agents?: Record<string, { homedir?: string }> }>(statePath(source));
  // The state may have come from another machine, so a name in it cannot be allowed to lead out of the folder.
  for (const [name, agent] of Object.entries(state?.agents ?? {})) {
    if (portableId(name) !== name) throw new CwError("its state.json gives a path for the name of a subagent");
    agent.homedir &&= join(folder, "agents", name);
  }
  await createWhole(folder, async (draft) => {
    copyFolder(dirname(statePath(source)), draft);
    const updatedAt = sequel?.at(-1)?.time ?? state?.updatedAt;
    writeAtomic(join(draft, "state.json"), JSON.stringify({ ...state, id, cwd, updatedAt }));
    rmSync(join(draft, WIRE));
    rmSync(join(draft, PRESENCE), { recursive: true, force: true });
    // kimi reuses the recorded system prompt, which names the working directory.
    const edit = (record: JsonRecord): void => {
      if (typeof record.systemPrompt === "string")
        record.systemPrompt = record.systemPrompt.replaceAll(move.from, () => cwd);
    };
    await copyTranscript(source.path, join(draft, WIRE), edit, sequel && (() => sequel.map(messageRecord)));
  });
  return id;
}
