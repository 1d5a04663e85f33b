import { formatDay } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { CATEGORY_NAMES, type Category } from "./model";
import { type HotMemory, recall } from "./recall";
import { type BackgroundDay, MemoryStore } from "./store";

const DAILY_LIMIT = 20;
const HOTTEST = 5;

export interface MemoryStatus {
  project: string;
  /** The total counts every project's memories. */
  total: number;
  /** The categories count only the memories that hold in this project. */
  categories: Record<Category, number>;
  hottest: HotMemory[];
  extractedSessions: number;
  background: { enabled: boolean; dailyLimit: number; today: BackgroundDay };
}

export function today(): string {
  return formatDay(Date.now());
}

export function dailyLimit(host: Host): number {
  return host.config.memory?.dailyLimit ?? DAILY_LIMIT;
}

export function memoryStatus(host: Host, project: string): MemoryStatus {
  const memories = recall(host, { project });
  const count = (category: Category): number => memories.filter((memory) => memory.category === category).length;
  using store = MemoryStore.existing(host);
  return {
    project,
    total: store?.list().length ?? 0,
    categories: Object.fromEntries(CATEGORY_NAMES.map((name) => [name, count(name)])) as Record<Category, number>,
    hottest: memories.slice(0, HOTTEST),
    extractedSessions: store?.extractions().size ?? 0,
    background: {
      enabled: host.config.memory?.background ?? false,
      dailyLimit: dailyLimit(host),
      today: store?.backgroundOn(today()) ?? { sessions: 0, failure: null },
    },
  };
}

export function describeStatus({ total, categories, extractedSessions, background }: MemoryStatus): string[] {
  const here = Object.values(categories).reduce((sum, count) => sum + count);
  const { sessions, failure } = background.today;
  return [
    `Memories: ${here} for this project, ${total} in all`,
    `By category: ${CATEGORY_NAMES.map((name) => `${name} ${categories[name]}`).join(", ")}`,
    `Sessions extracted: ${extractedSessions}`,
    `Background extraction: ${background.enabled ? `on, ${sessions} of ${background.dailyLimit} sessions today` : "off"}`,
    ...(failure ? [`Its last failure: ${failure}`] : []),
  ];
}
