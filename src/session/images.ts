// This module runs in the browser too.
import { formatBytes } from "../platform/format";
import { type ImageMark, MEDIA_TYPE } from "./model";

/** An image in a store has its data, in base64, or a way to load it, unless the store only names it. */
export interface StoredImage extends Omit<ImageMark, "number"> {
  data?: string | (() => string | undefined);
}

/** These fields cover the blocks of Anthropic's, OpenAI's and Google's APIs, and the agents' variations on them. */
interface Block {
  type?: string;
  source?: Block;
  inlineData?: Block;
  media_type?: string;
  mediaType?: string;
  mimeType?: string;
  mime?: string;
  data?: unknown;
  url?: string;
  image_url?: string | Block;
  imageUrl?: Block;
}

const IMAGE_TYPES = new Set<unknown>(["image", "input_image", "image_url"]);
const DATA_URL = /^data:([^;,]*);base64,/;

export function imageIn(block: Block | null | undefined): StoredImage | undefined {
  if (typeof block !== "object" || !block || block.type === "text") return undefined;
  const holder = block.inlineData ?? block.image_url ?? block.imageUrl ?? (block.type === "image" && block.source);
  const fields: Block = typeof holder === "string" ? { url: holder } : holder || block;
  const url = typeof fields.url === "string" ? fields.url : "";
  const [prefix, urlType] = DATA_URL.exec(url) ?? [];
  const named = urlType ?? fields.media_type ?? fields.mediaType ?? fields.mimeType ?? fields.mime;
  const mediaType = typeof named === "string" && MEDIA_TYPE.test(named) ? named : undefined;
  if (!mediaType && !IMAGE_TYPES.has(block.type)) return undefined;
  const data = prefix ? url.slice(prefix.length) : fields.data;
  if (typeof data !== "string") return { mediaType };
  const padding = data.endsWith("==") ? 2 : Number(data.endsWith("="));
  return { mediaType, data, bytes: Math.floor(((data.length - padding) * 3) / 4) };
}

export function imagesIn(content: unknown): StoredImage[] {
  return Array.isArray(content) ? content.flatMap((block) => imageIn(block) ?? []) : [];
}

/** Each note reads like `[Image 2, image/png, 48 kB]`. */
export function imageNotes(images: ImageMark[] = [], word = "Image"): string[] {
  return images.map(({ number, mediaType, bytes }) => {
    const facts = [`${word} ${number}`, mediaType, bytes && formatBytes(bytes)];
    return `[${facts.filter(Boolean).join(", ")}]`;
  });
}
