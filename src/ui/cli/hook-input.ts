import { isTerminal } from "../../platform/terminal";

/** A hook waits no longer than this for a caller that leaves stdin open. */
const INPUT_PATIENCE_MS = 200;

export async function readHookInput(): Promise<unknown> {
  try {
    if (isTerminal(0)) return undefined;
    const reader = Bun.stdin.stream().getReader();
    const timer = setTimeout(() => reader.cancel(), INPUT_PATIENCE_MS);
    const pieces: Uint8Array[] = [];
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) pieces.push(piece.value);
    clearTimeout(timer);
    return JSON.parse(new TextDecoder().decode(Buffer.concat(pieces)));
  } catch {
    // The event means the same without its input.
    return undefined;
  }
}
