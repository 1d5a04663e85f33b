// A session's original travels after its messages, as JSON Lines: a line for each piece of each file, and a count.
import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { StoreScan } from "../../agents/kit/scan";
import { readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import type { OriginalFile, Stage } from "../../catalog/archive";
import { filesOfOriginal } from "../../catalog/ingest";
import { CwError, errorCode } from "../../platform/errors";
import { listFiles, makePrivateDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { readRecords } from "../../platform/records";
import { maskInPlace } from "../../session/mask-in-place";
import type { Overview, Session, Source } from "../../session/model";

const MAX_FILES = 10_000;

/** An original that cannot be read, or would take more than `room` characters, lacks its count and is not used. */
export function* originalLines(files: OriginalFile[], room: number): Generator<string> {
  let [count, left] = [0, room];
  try {
    for (const { path, pieces } of files) {
      // An empty file has no piece of its own.
      for (const piece of Iterator.concat([new Uint8Array()], pieces)) {
        const line = JSON.stringify({ file: path, data: piece.toBase64() });
        left -= line.length + 1;
        if (left < 0) return;
        count++;
        yield line;
      }
    }
    yield JSON.stringify({ pieces: count });
  } catch (error) {
    debug("original not sent", { code: errorCode(error) });
  }
}

/** Lays out the files in a peer's answer, masked again, and says if they are all there. */
async function layOut(answer: string, stage: Stage): Promise<boolean> {
  const places = new Set<string>();
  let [count, whole] = [0, false];
  await readRecords<{ file?: unknown; data?: unknown; pieces?: unknown }>(answer, ({ file, data, pieces }) => {
    whole = pieces === count;
    if (typeof file !== "string" || typeof data !== "string") return pieces === undefined;
    const place = stage.place(file);
    if (places.add(place).size > MAX_FILES) throw new CwError(`it has more than ${MAX_FILES} files`);
    makePrivateDir(dirname(place));
    appendFileSync(place, maskInPlace(file, Buffer.from(data, "base64")), { mode: 0o600 });
    count++;
    return true;
  });
  return whole;
}

export interface Received extends Pick<Overview, "cwd" | "turns"> {
  source: Source;
}

/**
 * Puts the original in a peer's answer on a stage, if it has one. The sender chose every path, so the adapter has to
 * recognise each file as the session's own. It alone then decides where in the store the copy goes.
 */
export async function receiveOriginal(
  host: Host,
  answer: string,
  stage: Stage,
  { tool, id }: Session,
): Promise<Received | undefined> {
  if (!(await layOut(answer, stage))) return undefined;
  const scan = new StoreScan({ ...host, env: {} }, tool, stage.root);
  requireAgent(tool).discover(scan);
  scan.findRuns();
  const source = scan.sources.find((found) => found.id === id && !found.parent);
  const family = source ? [source, ...scan.sources.filter(({ parent }) => parent === id)] : [];
  const own = new Set(
    (await Promise.all(family.map(filesOfOriginal))).flatMap((files) => [...(files?.values() ?? [])]),
  );
  if (!source || listFiles(stage.root).some((path) => !own.has(path)))
    throw new CwError("it has files that are not the session's");
  const { cwd, turns } = (await readWhole(source)).overview;
  return { source, cwd, turns };
}
