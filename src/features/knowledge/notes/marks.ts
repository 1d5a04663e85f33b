import type { Catalog } from "../../../catalog/catalog";
import { CopyGraph } from "../../../catalog/sessions";
import { describeError } from "../../../platform/errors";
import type { Session } from "../../../session/model";
import { oneLine } from "../../../session/text";
import { VaultContents } from "./contents";
import { namedVault, requireVault, WIKI_FOLDER } from "./vault";

export interface VaultMarks {
  note: "fresh" | "stale" | null;
  pages: string[];
}

/** Gives undefined when no vault is set or it cannot be read, which is reported, so that other work can go on without it. */
export function optionalVault(catalog: Catalog): VaultContents | undefined {
  const { host } = catalog;
  const path = namedVault(host);
  try {
    return path ? new VaultContents(host, requireVault(host, path)) : undefined;
  } catch (error) {
    catalog.report({ path: path ?? "", message: `cannot read the notes (${describeError(error)})` });
    return undefined;
  }
}

/** Takes one look at the vault, and gives the marks of any number of sessions. A copy has those of its originals. */
export function vaultMarker(catalog: Catalog): (session: Session) => VaultMarks {
  const vault = optionalVault(catalog);
  if (!vault) return () => ({ note: null, pages: [] });
  const copies = new CopyGraph(catalog.copyLinks);
  return (session) => {
    const path = copies.pathTo(session);
    const pages = new Set(path.flatMap((one) => vault.pagesCiting(one)));
    return {
      note: path.map(({ id }) => vault.noteState({ id, updated: session.updated })).findLast(Boolean) ?? null,
      pages: [...pages].map(({ topic }) => oneLine(topic)),
    };
  };
}

/** Describes the notes and pages made from a session, which `cw forget` leaves because the vault is the user's. */
export function writtenFrom(catalog: Catalog, session: Pick<Session, "tool" | "id">): string[] {
  const vault = optionalVault(catalog);
  if (!vault) return ["notes written from it"];
  const notes = vault.allNotes().filter((note) => note.session === session.id);
  return [
    ...notes.map((note) => `its note, ${vault.pathOf(note)} (delete it, then run cw note --index)`),
    ...vault.pagesCiting(session).map(({ file }) => `the wiki page ${vault.pathOf({ folder: WIKI_FOLDER, file })}`),
  ];
}
