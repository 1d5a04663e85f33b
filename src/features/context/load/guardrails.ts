// Guardrails are a project's instruction files, which outrank anything said in a session.

import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { checkoutChain, realPath } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { readText, statOf } from "../../../platform/files";
import { trim } from "../../../session/excerpt";
import { fenced, inlineText } from "../../../session/markdown";
import { oneLine, sanitize } from "../../../session/text";

export interface Guardrail {
  path: string;
  /** `name` is the path from the top of the checkout. */
  name: string;
  /** The text is masked. */
  text: string;
}

/** A project's rules bind every agent, whichever one they were written for. */
const NAMES = [
  "AGENTS.md",
  "CLAUDE.md",
  ".agents/AGENTS.md",
  ".claude/CLAUDE.md",
  "CLAUDE.local.md",
  "GEMINI.md",
  "QWEN.md",
  "CODEBUDDY.md",
  ".github/copilot-instructions.md",
];
const MAX_FILE_BYTES = 4 << 20;

/** Gives the instruction files, outermost first. A repository cannot have a file elsewhere quoted by linking to it. */
export function findGuardrails(directory: string): Guardrail[] {
  const chain = checkoutChain(realPath(directory));
  const [top] = chain;
  const seen = new Set<string>();
  return chain
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .flatMap((path) => {
      const real = existsSync(path) ? realpathSync(path) : undefined;
      const inside = real?.startsWith(join(top, sep)) && !real.startsWith(join(top, ".git", sep));
      const stats = real && inside && !seen.has(real) ? statOf(real) : undefined;
      if (!real || !stats?.isFile()) return [];
      if (stats.size > MAX_FILE_BYTES) throw new CwError(`${path} is over 4 MB`, "shorten it or rename it");
      seen.add(real);
      return [{ path, name: relative(top, path), text: sanitize(readText(real) ?? "").trim() }];
    });
}

export const PRECEDENCE = "These files are authoritative. Where a transcript contradicts one, the file wins.";

export function guardrailsMarkdown(guardrails: Guardrail[], charsEach = Number.POSITIVE_INFINITY): string {
  const files = guardrails.map(({ name, text }) => {
    const cutShort = text.length > charsEach ? " (cut short here: read the file itself)" : "";
    return `### ${inlineText(oneLine(name))}${cutShort}\n\n${fenced(trim(text, charsEach), "markdown")}`;
  });
  return ["## Guardrails", files.length > 0 ? PRECEDENCE : "The project has no instruction files.", ...files].join(
    "\n\n",
  );
}
