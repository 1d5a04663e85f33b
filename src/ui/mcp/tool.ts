import type { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Catalog } from "../../catalog/catalog";
import { AmbiguousReference, ForgottenReference, listSessions, projectOf, resolveId } from "../../catalog/sessions";
import { watchingCatalog } from "../../catalog/watching";
import { CwError, describeError } from "../../platform/errors";
import { isDirectory } from "../../platform/files";
import { plural } from "../../platform/format";
import { bareHost, expandPath, type Host, loadHost } from "../../platform/host";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";

export interface Tool<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  /** The tool adds to cw's own data. No tool changes or removes anything else. */
  writes?: true;
  /** Gives paragraphs of text; missing ones are left out. */
  run(catalog: Catalog, input: z.output<z.ZodObject<Shape>>): Promise<(string | undefined)[]>;
}

export type Registration = (server: McpServer, host: Host) => void;

function unreadable({ problems }: Catalog): string | undefined {
  if (problems.length === 0) return undefined;
  return `Incomplete: ${plural(problems.length, "file")} could not be read; cw doctor says why.`;
}

/** Each call sees the stores and the config as they are then. A failure is a result, which the model can act on. */
export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Registration {
  const { name, description, writes } = tool;
  const annotations = { readOnlyHint: !writes, destructiveHint: false, openWorldHint: false };
  return (server, { env, cwd }) => {
    const inputSchema: z.ZodObject = z.object(tool.input);
    server.registerTool(name, { description, inputSchema, annotations }, async (input) => {
      try {
        using catalog = await watchingCatalog(await loadHost(bareHost(env, cwd)));
        const paragraphs = await tool.run(catalog, input as z.output<z.ZodObject<Shape>>);
        const text = [...paragraphs, unreadable(catalog)].filter(Boolean).join("\n\n");
        return { content: [{ type: "text", text }] };
      } catch (error) {
        return { isError: true, content: [{ type: "text", text: oneLine(describeError(error), 1000) }] };
      }
    });
  };
}

export const projectInput = z.string().optional().describe("A directory in the project; by default the current one");

/**
 * Another project's bare name would otherwise be read as a folder of this one. A folder that is gone still counts if a
 * session was held in it, since `list-sessions` shows such folders.
 */
export async function directoryFrom(catalog: Catalog, directory: string | undefined): Promise<string> {
  const path = expandPath(catalog.host, directory || ".");
  if (isDirectory(path) || (await listSessions(catalog, { cwd: path, limit: 1 })).length > 0) return path;
  throw new CwError(`${path} is not a directory`, "give the project's path, as list-sessions shows it");
}

export async function projectFrom(catalog: Catalog, directory: string | undefined): Promise<string> {
  return projectOf(await directoryFrom(catalog, directory)).root;
}

export function limitInput(usual: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(1).max(50).default(usual);
}

/** An id is never read as a row number, because the last listing is the user's. */
export async function sessionFrom(catalog: Catalog, id: string): Promise<Session> {
  try {
    return await resolveId(catalog, id.trim());
  } catch (error) {
    // The user's way forward is no business of a model's.
    if (error instanceof ForgottenReference) throw new CwError("the user has withdrawn that session from cw");
    if (!(error instanceof AmbiguousReference)) throw error;
    const ids = error.matches.slice(0, 5).map((session) => session.id);
    // Two profiles may hold the same session, and no more of the id would tell them apart.
    if (new Set(ids).size === 1) return error.matches[0] as Session;
    throw new CwError(error.message, `give one in full, such as ${ids.join(", ")}`);
  }
}
