// Archived messages hold no image, so a handoff takes each from the agent's own records: in its store, or as kept.
import type { NewImage } from "../../agents/kit/write";
import { readImages } from "../../agents/read";
import { keptCopy, Stage } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { stageFamily } from "../../catalog/ingest";
import type { ImageMark, Session } from "../../session/model";
import { BYTES_PER_TOKEN, type Piece } from "./budget";
import type { MessagePiece } from "./survey";

/** Anthropic's, OpenAI's and Google's APIs all take these types. */
const MEDIA_TYPES = new Set(["image/png", "image/jpeg", "image/webp"]);
/** Anthropic's API refuses an image of more than 5 MB in base64. */
const MAX_IMAGE_BYTES = 3.75e6;
/** Google's API refuses a request of more than 20 MB, and Anthropic's is stricter with more than 20 images. */
const [MAX_TOTAL_BYTES, MAX_IMAGES] = [10e6, 20];
/** A screenshot costs about this many tokens, whatever the size of its file. */
const IMAGE_TOKENS = 1600;

export type ImageOmission = "target" | "format" | "size" | "missing" | "budget";

/** An image is carried whole or not at all, so its cost is all overhead. */
export interface ImagePiece extends Piece {
  mark: ImageMark;
  owner: MessagePiece;
  omission?: ImageOmission;
  image?: NewImage;
}

function omissionOf({ mediaType = "", bytes }: ImageMark, isTaken: boolean): ImageOmission | undefined {
  if (!isTaken) return "target";
  if (!bytes) return "missing";
  if (!MEDIA_TYPES.has(mediaType)) return "format";
  return bytes > MAX_IMAGE_BYTES ? "size" : undefined;
}

/** The user's images lead, and the newest go first where a request could not hold them all. */
export function imagePieces(conversation: MessagePiece[], areTaken: boolean): ImagePiece[] {
  const pieces = conversation.flatMap((owner) =>
    (owner.images ?? []).map((mark): ImagePiece => {
      const cost = { bytes: 0, overhead: IMAGE_TOKENS * BYTES_PER_TOKEN };
      const omission = omissionOf(mark, areTaken);
      return { part: "images", ...cost, leads: owner.part === "words", mark, owner, omission };
    }),
  );
  const candidates = pieces.filter(({ omission }) => !omission).reverse();
  let total = 0;
  for (const [at, piece] of candidates.sort((a, b) => Number(b.leads) - Number(a.leads)).entries()) {
    total += piece.mark.bytes ?? 0;
    if (at >= MAX_IMAGES || total > MAX_TOTAL_BYTES) piece.omission = "size";
  }
  return pieces;
}

async function imagesOf(
  catalog: Catalog,
  session: Session,
  marks: ImageMark[],
): Promise<Map<number, string> | undefined> {
  if (session.source) return readImages(session.source, marks);
  const kept = session.machine ? undefined : keptCopy(catalog, session.key);
  if (!kept) return undefined;
  using stage = new Stage(catalog.host);
  const [staged] = stageFamily(catalog, stage, kept.id);
  return staged && (await readImages(staged.source, marks));
}

/** Loads the images that the budget has room for, and gives each of the others its reason. */
export async function loadImages(catalog: Catalog, pieces: ImagePiece[]): Promise<void> {
  for (const piece of pieces)
    if (piece.allowed === undefined || piece.owner.allowed === undefined) piece.omission ??= "budget";
  const wanted = pieces.filter(({ omission }) => !omission);
  for (const [session, group] of Map.groupBy(wanted, ({ owner }) => owner.session)) {
    const marks = group.map(({ mark }) => mark);
    const loaded = await imagesOf(catalog, session, marks).catch(() => undefined);
    for (const piece of group) {
      const data = loaded?.get(piece.mark.number);
      if (data) piece.image = { mediaType: piece.mark.mediaType as string, data };
      else piece.omission = "missing";
    }
  }
}
