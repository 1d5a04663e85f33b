// A session comes back on the model and in the permission mode that its thread last had in that agent.
import type { Agent, Start } from "../../agents/agent";
import { requireAgent } from "../../agents/registry";
import type { Catalog } from "../../catalog/catalog";
import { threadOf } from "../../catalog/sessions";
import { attempt } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { lock } from "../../platform/lock";
import { dataPath } from "../../platform/own-files";
import { isObject, VersionedRecord } from "../../platform/versioned";
import type { Session } from "../../session/model";

type Recorded = Partial<Pick<Session, "model" | "permissionMode">>;

export interface KeptSettings {
  start: Start;
  /** These name what cw sets, such as `model opus`. */
  kept: string[];
  /** Each of these is a sentence on something that may differ from before. */
  differences: string[];
}

/** A model's name comes from a transcript, and must not be able to pose as an option. */
const SAFE_MODEL = /^\w[\w.:@/[\]-]*$/;
const MODEL_FLAG = /^(?:-m$|--model|model=)/;

const REBUILT = new VersionedRecord<{ sessions: Record<string, Recorded> }>(1, ({ sessions }) => isObject(sessions));

/** The key is hashed, so that the file says nothing of a session that is later forgotten. */
const entryOf = ({ key }: Session): string => Bun.hash(key).toString(36);

function recordedIn({ model, permissionMode }: Recorded): Recorded | undefined {
  return model || permissionMode ? { model, permissionMode } : undefined;
}

function readRebuilt(host: Host): Record<string, Recorded> {
  return REBUILT.read(dataPath(host, "rebuilt.json"))?.sessions ?? {};
}

/** A session that was rebuilt from its messages records neither setting, so cw keeps those of its source. */
export async function keepForRebuilt(host: Host, rebuilt: Session, source: Session): Promise<void> {
  using _ = await lock(dataPath(host, "rebuilt.lock"));
  const sessions = readRebuilt(host);
  const recorded = recordedIn(source) ?? sessions[entryOf(source)];
  if (!recorded) return;
  REBUILT.write(dataPath(host, "rebuilt.json"), { sessions: { ...sessions, [entryOf(rebuilt)]: recorded } });
}

async function lastRecorded(catalog: Catalog, session: Session, tool: string): Promise<Recorded | undefined> {
  const of = (link: Session): Recorded | undefined =>
    link.tool === tool ? (recordedIn(link) ?? readRebuilt(catalog.host)[entryOf(link)]) : undefined;
  return of(session) ?? (await threadOf(catalog, session)).map(of).findLast(Boolean);
}

/** Gives the start for `session`, or for a new session of `handedTo` that continues it. What the user chose stands. */
export async function keepSettings(
  catalog: Catalog,
  session: Session,
  asked: Start,
  handedTo?: { target: Agent; root: string; written?: Session },
): Promise<KeptSettings> {
  const { target, root } = handedTo ?? { target: requireAgent(session.tool), root: session.root };
  const { settings, label } = target;
  const result: KeptSettings = { start: { ...asked }, kept: [], differences: [] };
  if (!settings) return result;
  const { model, permissionMode: mode } = (await lastRecorded(catalog, session, target.name)) ?? {};
  const opened = handedTo ? handedTo.written : session;
  const isRemembered = settings.remembered && opened && recordedIn(opened);

  if (model && !isRemembered && !asked.model && !asked.own.some((arg) => MODEL_FLAG.test(arg))) {
    // An agent reports its own broken config better than cw could.
    const name = attempt(() => settings.model(model, root, catalog.host));
    if (name && SAFE_MODEL.test(name)) {
      result.start.model = name;
      result.kept.push(`model ${name}`);
    } else result.differences.push(`it last ran on ${model}, and ${label} will choose a model unless you pass -m`);
  }

  if (asked.yolo || asked.own.some((arg) => settings.modeFlags?.test(arg))) return result;
  if (mode && (!isRemembered || mode === settings.forgottenMode)) {
    const args = settings.mode?.(mode);
    result.start.own = [...(args ?? []), ...asked.own];
    if (args?.length) result.kept.push(`permission mode ${mode}`);
    if (!args) result.differences.push(`it last ran in permission mode ${mode}, which cw does not set unasked`);
  }
  const wasReadOnly = requireAgent(session.tool).settings?.readOnly?.test(session.permissionMode ?? "");
  if (wasReadOnly && session.tool !== target.name && !settings.readOnly?.test(mode ?? ""))
    result.differences.push(`the session could change no file (${session.permissionMode}), but in ${label} it may`);
  return result;
}
