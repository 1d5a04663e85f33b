// A gist is what is known of a session without a model.
import { isAbsolute, relative } from "node:path";
import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { isDialogue, type Session } from "../../../session/model";
import { WorkState } from "../../../session/work-state";

export interface Gist {
  session: Session;
  messages: number;
  toolCalls: number;
  /** `files` are the files that it edited, the latest last. Those inside its directory are relative to that. */
  files: string[];
  todos: string[];
}

export async function gistOf(catalog: Catalog, session: Session): Promise<Gist> {
  const state = new WorkState();
  let [messages, toolCalls] = [0, 0];
  for (const message of await messagesOf(catalog, session)) {
    state.add(message);
    messages += Number(isDialogue(message));
    toolCalls += Number(message.role === "call");
  }
  const files = state.editedFiles().map((file) => {
    const inside = session.cwd && isAbsolute(file) ? relative(session.cwd, file) : file;
    return inside.startsWith("..") ? file : inside;
  });
  return { session, messages, toolCalls, files, todos: state.openTodos() };
}
