// A manifest says what a handoff carries and what it leaves out. It is the JSON of `--dry-run`.
import type { ImageMark, Session, StopReason } from "../../session/model";
import { BYTES_PER_TOKEN, PARTS, type Part, type Piece } from "./budget";
import type { Cargo } from "./cargo";
import type { ImageOmission } from "./carried-images";
import type { History } from "./history";

type Named = Pick<Session, "tool" | "id">;

/** The counts are of messages, and for the state of the work of its sections. */
export interface PartCount {
  whole: number;
  shortened: number;
  leftOut: number;
  /** These are the sizes of the part's text, and of as much of it as is carried. */
  bytes: number;
  carriedBytes: number;
}

export interface Manifest {
  /** The work has been through these sessions, oldest first. */
  sessions: Named[];
  /** The new session opens with a copy of this one's own records. */
  continues: Named | null;
  /** These count what cw writes, which is nothing by prompt. */
  messages: number;
  tokens: number;
  parts: Partial<Record<Part, PartCount>>;
  images: (ImageMark & { session: string; leftOut: ImageOmission | null })[];
  state: {
    ending: string;
    stop: StopReason | null;
    unanswered: boolean;
    files: string[];
    failing: string[];
    todos: string[];
    branch: string | null;
    uncommitted: string[];
  };
}

function countOf(pieces: Piece[]): PartCount {
  const count = { whole: 0, shortened: 0, leftOut: 0, bytes: 0, carriedBytes: 0 };
  for (const { bytes, allowed } of pieces) {
    count[allowed === undefined ? "leftOut" : allowed < bytes ? "shortened" : "whole"]++;
    count.bytes += bytes;
    count.carriedBytes += allowed ?? 0;
  }
  return count;
}

export function manifestOf(cargo: Cargo, history: History): Manifest {
  const { legs, continued, checkout, ending, pieces, images } = cargo;
  const { state } = cargo.survey;
  const named = ({ tool, id }: Session): Named => ({ tool, id });
  const byPart = Object.groupBy(pieces, ({ part }) => part);
  const textBytes = history.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  const imageBytes = images.reduce((sum, { image, overhead }) => sum + (image ? overhead : 0), 0);
  return {
    sessions: legs.map(({ session }) => named(session)),
    continues: continued ? named(continued) : null,
    messages: history.length,
    tokens: Math.round((textBytes + imageBytes) / BYTES_PER_TOKEN),
    parts: Object.fromEntries(PARTS.flatMap((part) => (byPart[part] ? [[part, countOf(byPart[part])]] : []))),
    images: images.map(({ mark, owner, omission }) => ({
      ...mark,
      session: owner.session.id,
      leftOut: omission ?? null,
    })),
    state: {
      ending,
      stop: state.stop ?? null,
      unanswered: state.stage === "unanswered",
      files: state.editedFiles(),
      failing: state.failingCommands().map(({ command }) => command),
      todos: state.openTodos(),
      branch: checkout?.branch ?? null,
      uncommitted: checkout?.uncommitted ?? [],
    },
  };
}
