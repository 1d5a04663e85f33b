import type { Host } from "../../../platform/host";
import { sanitize } from "../../../session/text";
import { type Palette, palette } from "../../display/colors";
import type { Flags } from "../command";
import { page } from "../pager";

const LINE_HUES: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

export const redactOption = { "no-redact": { help: "print the patch as it is, with secrets unmasked" } } as const;

export function shownPatch(patch: string, flags: Flags<typeof redactOption>): string {
  return flags["no-redact"] ? patch : sanitize(patch);
}

function paintLine(colors: Palette, line: string): string {
  const hue = line.startsWith("diff ") ? "bold" : LINE_HUES[line[0] ?? ""];
  return hue ? colors[hue](line) : line;
}

export async function pagePatch(host: Host, patch: string): Promise<void> {
  const colors = await palette(host);
  await page(
    host,
    patch.split("\n").map((line) => paintLine(colors, line)),
  );
}
