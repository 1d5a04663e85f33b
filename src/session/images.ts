// This module runs in the browser too.
import { formatBytes } from "../platform/format";
import type { ImageMark } from "./model";

/** Each note reads like `[Image 2, image/png, 48 kB]`. */
export function imageNotes(images: ImageMark[] = [], word = "Image"): string[] {
  return images.map(({ number, mediaType, bytes }) => {
    const facts = [`${word} ${number}`, mediaType, bytes && formatBytes(bytes)];
    return `[${facts.filter(Boolean).join(", ")}]`;
  });
}
