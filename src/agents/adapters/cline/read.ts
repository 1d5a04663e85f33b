import type { Source } from "../../../session/model";
import { timeOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { type ClineMessage, readClineMessages } from "../../formats/cline";
import { readBeside, readDocument } from "../../kit/documents";

interface Manifest {
  cwd: string;
  model: string;
  started_at: string;
  ended_at: string;
  metadata: { title?: string };
}

export async function readClineCli(source: Source, out: Transcript): Promise<void> {
  const file = readDocument<{ messages?: ClineMessage[] }>(source.path);
  const { cwd, model, started_at, ended_at, metadata } = readBeside<Manifest>(source.path, `${source.id}.json`);
  const times = { started: timeOf(started_at), updated: timeOf(ended_at) };
  Object.assign(out.facts, { cwd, model, autoTitle: metadata?.title, ...times });
  readClineMessages(out, file?.messages);
}
