import { listSessions, projectOf } from "../../../catalog/sessions";
import { type Gist, gistOf } from "../../../features/knowledge/memory/gist";
import { CATEGORY_NAMES, type Category, isCategory, type Memory } from "../../../features/knowledge/memory/model";
import { citedId, type HotMemory, memoryLine, recall } from "../../../features/knowledge/memory/recall";
import { searchMemories } from "../../../features/knowledge/memory/search";
import { describeStatus, memoryStatus } from "../../../features/knowledge/memory/status";
import { MemoryStore } from "../../../features/knowledge/memory/store";
import { CwError, UsageError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import { plural } from "../../../platform/format";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { alignColumns } from "../../display/columns";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { limitFrom, limitOption } from "../filters";
import { print, printJson, tell } from "../output";
import { findSession, withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";

const RECENT_SESSIONS = 5;
const DEFAULT_HITS = 20;

const projectOption = { cwd: { value: "DIR", optionalDirectory: true, help: "the project that holds DIR" } } as const;
const categoryOption = { category: { value: "NAME", help: CATEGORY_NAMES.join(", ") } } as const;

function projectFrom(host: Host, { cwd = "." }: Flags<typeof projectOption>): string {
  return projectOf(expandPath(host, cwd)).root;
}

function categoryFrom({ category }: Flags<typeof categoryOption>): Category | undefined {
  if (category === undefined || isCategory(category)) return category;
  throw new UsageError(`there is no category "${category}"`, `use one of ${CATEGORY_NAMES.join(", ")}`);
}

function memoryJson({ stated, sessions, hotness, ...memory }: HotMemory): object {
  const cited = sessions.map(({ tool, id }) => ({ tool, id }));
  return { ...memory, stated: new Date(stated).toISOString(), hotness: Number(hotness.toFixed(3)), sessions: cited };
}

function memoryTable(memories: HotMemory[], placeOf: (memory: Memory) => string[] = () => []): string {
  return alignColumns(memories.map((one) => [one.id, one.hotness.toFixed(2), ...placeOf(one), memoryLine(one)]));
}

function gistRow({ session, messages, files }: Gist): string[] {
  const counts = `${plural(messages, "message")}, ${plural(files.length, "file")} edited`;
  return [oneLine(citedId(session.id)), session.tool, counts, session.title];
}

export const status = defineCommand({
  details: "The recent sessions are the instant layer: their summaries, files and counts need no model.",
  options: { ...projectOption, ...jsonOption },
  examples: ["cw memory status"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const report = memoryStatus(host, projectFrom(host, flags));
      const gists: Gist[] = [];
      for (const session of await listSessions(catalog, { project: report.project, limit: RECENT_SESSIONS }))
        gists.push(await gistOf(catalog, session));
      if (flags.json) {
        const recent = gists.map(({ session: { tool, id, title }, ...gist }) => ({ tool, id, title, ...gist }));
        printJson({ ...report, hottest: report.hottest.map(memoryJson), recent });
        return 0;
      }
      print([`Project: ${oneLine(tildePath(host, report.project))}`, ...describeStatus(report)].join("\n"));
      if (report.hottest.length > 0) print(`\nHottest\n${memoryTable(report.hottest)}`);
      if (gists.length > 0) print(`\nRecent sessions\n${alignColumns(gists.map(gistRow))}`);
      return 0;
    }),
});

export const search = defineCommand({
  usage: "[TEXT]",
  details: "It looks in this project's memories and your personal ones. With no TEXT it lists them.",
  options: {
    all: { help: "look in every project" },
    ...projectOption,
    ...categoryOption,
    ...limitOption,
    ...jsonOption,
  },
  examples: ["cw memory search deploy", "cw memory search --category preferences"],
  async run({ host, flags, words }) {
    const query = words.join(" ") || undefined;
    const project = flags.all ? undefined : projectFrom(host, flags);
    const memories = await searchMemories(host, {
      query,
      project,
      category: categoryFrom(flags),
      limit: limitFrom(flags) ?? DEFAULT_HITS,
    });
    const placeOf = ({ project: root }: Memory): string[] => [root === null ? "(all)" : oneLine(tildePath(host, root))];
    if (flags.json) printJson(memories.map(memoryJson));
    else if (memories.length > 0) print(memoryTable(memories, flags.all ? placeOf : undefined));
    else tell(`No memory matches${flags.all ? "." : " in this project; --all looks in every project."}`);
    return query && memories.length === 0 ? 1 : 0;
  },
});

export const save = defineCommand({
  usage: "TEXT",
  details: "profile and preferences hold in every project, the others in this one. The default is patterns.",
  // Were DIR optional, a mistyped one would be saved as the first word of the text.
  options: { ...categoryOption, cwd: { value: "DIR", help: projectOption.cwd.help }, ...yesOption },
  examples: ['cw memory save "Releases are cut from the stable branch"'],
  async run({ host, flags, words }) {
    const directory = expandPath(host, flags.cwd ?? ".");
    if (!isDirectory(directory)) throw new CwError(`${directory} is not a directory`, "name a project's folder");
    const statement = { text: words.join(" "), category: categoryFrom(flags) ?? "patterns", time: Date.now() };
    using store = new MemoryStore(host);
    const { id, isNew } = store.remember({ ...statement, project: projectFrom(host, flags) });
    print(`${isNew ? "Saved as" : "Already known, as"} ${id}.`);
  },
});

function memoryWithId(memories: HotMemory[], prefix: string): HotMemory {
  const [match, another] = memories.filter(({ id }) => prefix && id.startsWith(prefix));
  if (match && !another) return match;
  const fault = match ? "several memories have" : "no memory has";
  throw new CwError(`${fault} an id that starts with "${prefix}"`, "cw memory search --all lists the ids");
}

export const forget = defineCommand({
  usage: "ID...",
  details: "This cannot be undone, and extraction does not bring the same words back.",
  options: {
    session: { value: "REF", help: "those that cite a session" },
    all: { help: "every memory of every project" },
    ...yesOption,
  },
  examples: ["cw memory forget 3f9a1c", "cw memory forget --session 327e2ad9"],
  async run({ host, flags: { session: ref, all, yes }, words }) {
    if ([words.length > 0, ref, all].filter(Boolean).length !== 1)
      throw new UsageError("which memories?", "give their ids, or --session REF, or --all");
    const known = recall(host);
    const keys = ref
      ? await withCatalog(host, async (catalog) => catalog.storeNames.keysOf(await findSession(catalog, { ref })))
      : [];
    const cited = known.filter(({ sessions }) => all || sessions.some(({ key }) => keys.includes(key)));
    const memories = [...new Set([...cited, ...words.map((prefix) => memoryWithId(known, prefix))])];
    if (memories.length > 0) {
      tell(memoryTable(memories));
      await confirmOrStop(await question("erase"), yes);
      using store = new MemoryStore(host);
      store.dismiss(memories.map(({ id }) => id));
    }
    print(`Erased ${memories.length} ${memories.length === 1 ? "memory" : "memories"}.`);
  },
});
