import type { Agent, NewSession } from "../../agents/agent";
import { Catalog } from "../../catalog/catalog";
import { sessionAt } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";

/** Reads back a session that was just written, which also proves that it can be read. */
export async function writtenSession(host: Host, agent: Agent, root: string, id: string): Promise<Session> {
  using catalog = new Catalog(host);
  const session = await sessionAt(catalog, { tool: agent.name, root, id });
  if (!session?.source) throw new CwError(`the new ${agent.label} session ${id} cannot be read back`, "see cw doctor");
  return session;
}

/** Writes a session in an agent's own store. */
export async function writeSession(host: Host, agent: Agent, session: NewSession): Promise<Session> {
  if (!agent.write)
    throw new CwError(`cw cannot write ${agent.label} sessions`, "hand it to another agent with cw REF TOOL");
  return writtenSession(host, agent, session.root, await agent.write(session, host));
}
