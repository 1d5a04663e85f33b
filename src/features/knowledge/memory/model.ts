/** Each category's text says what belongs in it. */
export const CATEGORIES = {
  profile: "who the user is: role, expertise, languages",
  preferences: "how the user wants work done, in any project",
  entities: "a part of this project, such as a service, module or tool, and what it is for",
  events: "a decision or milestone in this project, and its reason",
  cases: "a problem in this project, its cause and its fix",
  patterns: "a procedure, convention or command that works in this project",
};

export type Category = keyof typeof CATEGORIES;
export const CATEGORY_NAMES = Object.keys(CATEGORIES) as [Category, ...Category[]];

export const MAX_MEMORY_CHARS = 500;

export interface Citation {
  key: string;
  tool: string;
  id: string;
}

export interface Memory {
  id: string;
  category: Category;
  text: string;
  /** `project` is the project's root, or null for what holds everywhere. */
  project: string | null;
  /** `stated` is when it was last stated, in epoch milliseconds. */
  stated: number;
  /** `mentions` is how often it was stated: once for each session, and once for each save outside one. */
  mentions: number;
  sessions: Citation[];
}

/** A `Finding` is a known memory that a session bears out, or a new one that may take a known one's place, by its id. */
export type Finding = { same: string } | { category: Category; text: string; replaces?: string };

export interface Findings {
  findings: Finding[];
  /** These are the ids of the memories that the judge was shown. */
  shown: string[];
}

export function isCategory(word: string): word is Category {
  return Object.hasOwn(CATEGORIES, word);
}

/** These categories are about the user, and so follow them into every project. */
export function isPersonal(category: Category): boolean {
  return category === "profile" || category === "preferences";
}
