// New sessions go in through OpenCode's own import, which keeps its event log and its project table in step.
import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../../platform/files";
import { type Host, xdgDir } from "../../../platform/host";
import { columnsOf, openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import { isInDatabase, sessionTables } from "../../formats/opencode";
import { dataUrl, dropStaleState, type Move, type NewMessage, setJsonFields } from "../../kit/write";
import { databaseIn, OpenCodeProgram } from "./program";

interface Model {
  providerID: string;
  modelID: string;
}

const NO_USAGE = { cost: 0, tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } } };
const UNKNOWN_MODEL = { providerID: "imported", modelID: "imported" };
/** An id is a prefix, 12 hex digits of a clock, and 14 random characters. */
const CLOCK_END = 16;

function randomTail(): string {
  return crypto.randomUUID().replaceAll("-", "").slice(-14);
}

/** Messages and parts sort by id, oldest first. A session's clock runs backwards. */
function newId(prefix: "ses" | "msg" | "prt", time: number): string {
  const clock = BigInt(Math.floor(time)) * 4096n;
  const digits = BigInt.asUintN(48, prefix === "ses" ? ~clock : clock).toString(16);
  return `${prefix}_${digits.padStart(12, "0")}${randomTail()}`;
}

function configuredModel(cwd: string, host: Host): Model | undefined {
  const global = join(xdgDir(host, "CONFIG"), "opencode");
  const files = [cwd, global].flatMap((folder) =>
    ["opencode.jsonc", "opencode.json"].map((name) => join(folder, name)),
  );
  for (const text of [host.env.OPENCODE_CONFIG_CONTENT, ...files.map(readText)]) {
    const model = (Bun.JSONC.parse(text || "{}") as { model?: unknown } | null)?.model;
    const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(String(model)) ?? [];
    if (providerID && modelID) return { providerID, modelID };
  }
  return undefined;
}

function latestModel(database: string): Model | undefined {
  if (!existsSync(database)) return undefined;
  using db = openForeignDatabase(database);
  if (!columnsOf(db, "session").has("model")) return undefined;
  const sql = `SELECT model ->> 'providerID' AS providerID, model ->> 'id' AS modelID FROM session
               WHERE json_valid(model) ORDER BY time_updated DESC LIMIT 1`;
  return db.query<Model, []>(sql).get() ?? undefined;
}

function messagesForV1(messages: NewMessage[], sessionID: string, cwd: string, model: Model): object[] {
  const started = Date.now() - messages.length;
  const ids = messages.map((_, at) => newId("msg", started + at));
  return messages.map(({ role, text, time: created, images = [] }, at) => {
    const prompt = { time: { created }, model };
    const reply = {
      ...{ parentID: ids[at - 1], time: { created, completed: created }, ...model, ...NO_USAGE },
      ...{ mode: "build", path: { cwd, root: cwd }, finish: "stop" },
    };
    const files = images.map((image) => ({ type: "file", mime: image.mediaType, url: dataUrl(image) }));
    return {
      info: { id: ids[at], sessionID, role, agent: "build", ...(role === "user" ? prompt : reply) },
      parts: [{ type: "text", text }, ...files].map((part, place) => ({
        ...{ id: newId("prt", started + at + place), sessionID, messageID: ids[at] },
        ...part,
      })),
    };
  });
}

function messagesForV2(messages: NewMessage[]): object[] {
  const started = Date.now() - messages.length;
  const model = { id: UNKNOWN_MODEL.modelID, providerID: UNKNOWN_MODEL.providerID };
  return messages.map(({ role, text, time: created }, at) => ({
    id: newId("msg", started + at),
    type: role,
    ...(role === "user"
      ? { time: { created }, text }
      : { time: { created, completed: created }, agent: "build", model, content: [{ type: "text", text }] }),
  }));
}

/** 1.x goes on with the model of the last prompt, and fails on one that the user does not have. */
function usableModel(cwd: string, database: string, host: Host): Model {
  return configuredModel(cwd, host) ?? latestModel(database) ?? UNKNOWN_MODEL;
}

export async function writeOpenCode(session: NewSession, host: Host): Promise<string> {
  const { root, cwd, title, messages, id = newId("ses", Date.now()) } = session;
  const database = databaseIn(root, host);
  const program = await OpenCodeProgram.find(host, database);
  const time = { created: messages[0]?.time ?? Date.now(), updated: Date.now() };
  const info = { id, projectID: "global", title, time };
  const document =
    program.table === "session"
      ? {
          info: { ...info, slug: "crossweave", directory: cwd, version: "0" },
          messages: messagesForV1(messages, id, cwd, usableModel(cwd, database, host)),
        }
      : { info: { ...info, ...NO_USAGE, location: { directory: cwd } }, messages: messagesForV2(messages) };
  await program.import(id, JSON.stringify(document), cwd);
  return id;
}

/** OpenCode has no command that renames. Every copy takes the name, and time_updated stays as it is. */
export function renameOpenCode(source: Source, title: string): void {
  if (!isInDatabase(source)) {
    setJsonFields(source.path, { title });
    return;
  }
  using db = new Database(source.path, { readwrite: true });
  db.run("PRAGMA busy_timeout = 10000");
  db.transaction(() => {
    for (const table of sessionTables(db)) db.run(`UPDATE ${table} SET title = ? WHERE id = ?`, [title, source.id]);
  }).immediate();
}

/** Ids are unique across the database, so the copy's are new, though with the same clocks, to keep their order. */
export async function migrateOpenCode(source: Source, { to, sequel }: Move, host: Host): Promise<string> {
  const program = await OpenCodeProgram.holding(source, host, `cw resume ${source.id} --cwd ${to} continues it there`);
  const id = newId("ses", Date.now());
  const ids = new Map([[source.id, id]]);
  const exported = JSON.parse(await program.export(source.id), (key, value: unknown) => {
    if (typeof value !== "string" || !/^(?:id|\w+ID|\w+_id)$/.test(key)) return value;
    if (!ids.has(value) && /^(?:msg|prt)_/.test(value)) ids.set(value, value.slice(0, CLOCK_END) + randomTail());
    return ids.get(value) ?? value;
  });
  const { share: _, ...info } = exported.info;
  const messages: { info?: { model?: Model } }[] = JSON.parse(
    JSON.stringify(exported.messages, sequel && dropStaleState),
  );
  if (sequel) {
    info.time = { ...info.time, updated: Date.now() };
    const model = (): Model =>
      messages.findLast((one) => one.info?.model)?.info?.model ?? usableModel(to, source.path, host);
    messages.push(...(program.table === "session" ? messagesForV1(sequel, id, to, model()) : messagesForV2(sequel)));
  }
  await program.import(id, JSON.stringify({ ...exported, info, messages }), to);
  return id;
}
