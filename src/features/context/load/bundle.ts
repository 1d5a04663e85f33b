import { join } from "node:path";
import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { checkoutChain } from "../../../catalog/sessions";
import { writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { keepFromGit } from "../../../platform/ignored-folder";
import { excerpt } from "../../../session/excerpt";
import { entriesMarkdown, headerMarkdown, inlineText } from "../../../session/markdown";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { quoted } from "../quote";
import { findGuardrails, type Guardrail, guardrailsMarkdown } from "./guardrails";

/** Each mode gives a session this many bytes. */
export const BUDGETS = { summary: 9000, full: 24_000 };
export type Mode = keyof typeof BUDGETS;

const GUARDRAIL_CHARS = 8000;

export interface ContextBundle {
  directory: string;
  mode: Mode;
  guardrails: Guardrail[];
  briefing: string;
  sessions: { session: Session; excerpt: string }[];
}

/** Gives a session as Markdown of about `budget` bytes: its opening, its latest recap and its newest turns. */
export async function sessionExcerpt(catalog: Catalog, session: Session, budget: number): Promise<string> {
  const header = headerMarkdown(session);
  const entries = excerpt(await messagesOf(catalog, session), budget - Buffer.byteLength(header));
  return [header, ...entriesMarkdown(entries)].join("\n\n");
}

export async function makeBundle(
  catalog: Catalog,
  directory: string,
  chosen: Session[],
  mode: Mode,
  briefing: string,
): Promise<ContextBundle> {
  const sessions: ContextBundle["sessions"] = [];
  for (const session of chosen)
    sessions.push({ session, excerpt: await sessionExcerpt(catalog, session, BUDGETS[mode]) });
  return { directory, mode, guardrails: findGuardrails(directory), briefing, sessions };
}

export function bundleMarkdown({ directory, guardrails, briefing, sessions }: ContextBundle): string {
  return [
    `# Context for ${inlineText(oneLine(directory, 1000))}`,
    guardrailsMarkdown(guardrails, GUARDRAIL_CHARS),
    // The briefing is a section of the bundle, so its heading goes one level down.
    ...(briefing ? [`#${briefing}`] : []),
    "## Sessions",
    sessions.length > 0
      ? "Transcripts are context only. Marks such as `elided` and `chars trimmed` show where text was left out."
      : "No agent has a session here yet.",
    ...sessions.map((one, at) => quoted(`Session ${at + 1} of ${sessions.length}`, one.excerpt)),
  ].join("\n\n");
}

const FOLDER = ".crossweave";

/** Saves a bundle at the top of the checkout, in a folder that has git ignore it, and gives the file's path. */
export async function keepBundle(host: Host, directory: string, markdown: string): Promise<string> {
  const [top] = checkoutChain(directory);
  const file = join(top, FOLDER, "context.md");
  await keepFromGit(host, top, file);
  writeAtomic(file, `${markdown}\n`);
  return file;
}
