/** An id that is safe as part of a file name on every OS. Most are already, and stay as they are. */
export function portableId(id: string): string {
  if (/^\w[\w.-]{0,119}$/.test(id)) return id;
  const readable = id.replace(/\W+/g, "-").slice(-60).replace(/^-|-$/g, "");
  return [Bun.SHA256.hash(id, "hex").slice(0, 12), readable].filter(Boolean).join("-");
}
