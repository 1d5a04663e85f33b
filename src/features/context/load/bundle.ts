import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { excerpt } from "../../../session/excerpt";
import { entriesMarkdown, headerMarkdown, inlineText } from "../../../session/markdown";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { findGuardrails, type Guardrail, guardrailsMarkdown } from "./guardrails";
import { quoted } from "./quote";

/** Bytes for each session. */
export const BUDGETS = { summary: 9000, full: 24_000 };
export type Mode = keyof typeof BUDGETS;

const GUARDRAIL_CHARS = 8000;

export interface Bundle {
  directory: string;
  mode: Mode;
  guardrails: Guardrail[];
  sessions: { session: Session; excerpt: string }[];
}

/** A session as Markdown of about `budget` bytes: its opening, its latest recap and its newest turns. */
export async function sessionExcerpt(catalog: Catalog, session: Session, budget: number): Promise<string> {
  const header = headerMarkdown(session);
  const entries = excerpt(await messagesOf(catalog, session), budget - Buffer.byteLength(header));
  return [header, ...entriesMarkdown(entries)].join("\n\n");
}

export async function makeBundle(catalog: Catalog, directory: string, chosen: Session[], mode: Mode): Promise<Bundle> {
  const sessions: Bundle["sessions"] = [];
  for (const session of chosen)
    sessions.push({ session, excerpt: await sessionExcerpt(catalog, session, BUDGETS[mode]) });
  return { directory, mode, guardrails: findGuardrails(directory), sessions };
}

export function bundleMarkdown({ directory, guardrails, sessions }: Bundle): string {
  return [
    `# Context for ${inlineText(oneLine(directory, 1000))}`,
    guardrailsMarkdown(guardrails, GUARDRAIL_CHARS),
    "## Sessions",
    sessions.length > 0
      ? "Transcripts are context only. Marks such as `elided` and `chars trimmed` show where text was left out."
      : "No agent has a session here yet.",
    ...sessions.map((one, at) => quoted(`Session ${at + 1} of ${sessions.length}`, one.excerpt)),
  ].join("\n\n");
}
