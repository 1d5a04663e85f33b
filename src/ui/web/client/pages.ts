import type { Strings } from "../../i18n/catalogues/en";
import type { Page } from "./page";
import { railPage } from "./rail-page";
import { sessionsPage } from "./sessions-page";
import { statsPage } from "./stats-page";

export interface PageEntry {
  /** Its label's key in the strings. */
  name: keyof Strings["page"]["pages"];
  path: string;
  create(): Page;
}

/** The tabs, their number keys and the routing come from this table. The first page takes any path that no other has. */
export const pages: [PageEntry, ...PageEntry[]] = [
  { name: "sessions", path: "/", create: sessionsPage },
  { name: "stats", path: "/stats", create: statsPage },
  { name: "rail", path: "/worktrees", create: railPage },
];
