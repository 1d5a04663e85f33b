import { join, resolve } from "node:path";
import { readJson } from "../../../platform/files";

export function projectsFile(root: string): string {
  return join(root, "projects.json");
}

/** The directory of each project that Crush has been run in, by the path of its database. */
export function projectsByDatabase(root: string): Map<string, string> {
  const { projects = [] } = readJson<{ projects?: { path: string; data_dir?: string }[] }>(projectsFile(root)) ?? {};
  // Crush run in a subfolder uses the database above it, so the shortest path, which is set last, is the project.
  const deepestFirst = (projects ?? []).toSorted((a, b) => b.path.length - a.path.length);
  return new Map(deepestFirst.map(({ path, data_dir }) => [resolve(path, data_dir || ".crush", "crush.db"), path]));
}
