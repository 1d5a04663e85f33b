// This times the compiled binary beside ripgrep and an earlier cw on a generated corpus, and prints a Markdown table. See
// docs/dev/performance.md.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { BINARY, build, ROOT } from "../scripts/build";
import { type Figure, timeCore, withOwnFolders } from "./core";
import { writeCorpus } from "./corpus";
import { COMPARED_SUITES, SUITES } from "./suites";
import { timeOnce } from "./timing";

const DEFAULT_MB = "2000";

const { values } = parseArgs({
  options: {
    sessions: { type: "string", default: "3000" },
    mb: { type: "string", default: DEFAULT_MB },
    seed: { type: "string", default: "1" },
    text: { type: "string", default: join(ROOT, "node_modules") },
    stores: { type: "string" },
    baseline: { type: "string" },
    also: { type: "string", default: "" },
  },
});
const suites = values.also === "all" ? Object.keys(SUITES) : values.also.split(",").filter(Boolean);
const ripgrep = Bun.which("rg");
if (!ripgrep || suites.some((name) => !SUITES[name])) {
  console.error(
    `The benchmark needs ripgrep on PATH, and --also takes all or some of ${Object.keys(SUITES).join(", ")}.`,
  );
  process.exit(2);
}

function printRow({ name, values: [own = 0, earlier], unit, target }: Figure): void {
  const amount = (number: number): string => `${number.toFixed(number < 10 || unit === "%" ? 1 : 0)} ${unit}`;
  const compared = earlier ? [amount(earlier), (own / earlier).toFixed(2)] : ["", ""];
  const goal = earlier && target ? `${target}${own > target * earlier ? ", missed" : ""}` : "";
  console.log(`| ${[name, amount(own), ...compared, goal].join(" | ")} |`);
}

build();
const home = realpathSync(mkdtempSync(join(tmpdir(), "cw-bench-")));
try {
  console.error("Writing the corpus...");
  const options = { sessions: Number(values.sessions), megabytes: Number(values.mb), seed: Number(values.seed) };
  const corpus = writeCorpus(home, { ...options, text: values.text.split(","), stores: values.stores });
  // A handoff ends by starting its target.
  mkdirSync(join(home, "bin"));
  for (const agent of ["kimi", "claude"]) writeFileSync(join(home, "bin", agent), "#!/bin/sh\n", { mode: 0o755 });
  // A file that the compiler has just written starts a millisecond later than a copy of it, which is what users have.
  const installed = (path: string, name: string): string => {
    copyFileSync(path, join(home, "bin", name));
    return join(home, "bin", name);
  };
  const [binary, baseline] = [installed(BINARY, "measured"), values.baseline && installed(values.baseline, "baseline")];
  const env = {
    HOME: home,
    PATH: [join(home, "bin"), "/usr/bin", "/bin"].join(delimiter),
    LANG: "C.UTF-8",
    CW_BACKGROUND: "off",
  };

  const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
  console.log(
    `${options.sessions} made-up sessions, ${megabytes(corpus.bytes)}, the largest ${megabytes(corpus.largest.bytes)}; ${cpus().length} cores of ${cpus()[0]?.model}\n`,
  );
  console.log("| What | Measured | Baseline | Share | Target |\n|---|---|---|---|---|");
  const stores = [".claude", ".codex"].filter((folder) => existsSync(join(home, folder)));
  const scan = Math.min(
    ...Array.from(
      { length: 11 },
      () => timeOnce([ripgrep, "-l", "-i", "-F", "a-word-that-is-absent", ...stores], env).ms,
    ),
  );
  printRow({ name: "ripgrep over the stores", values: [scan], unit: "ms" });
  // The targets are set for the default corpus.
  for (const figure of await timeCore(binary, env, corpus, baseline))
    printRow(values.mb === DEFAULT_MB ? figure : { ...figure, target: undefined });
  for (const suite of suites) {
    const timings = (await SUITES[suite]?.(binary, env)) ?? {};
    const isCompared = baseline && COMPARED_SUITES.includes(suite);
    const earlier = isCompared ? await SUITES[suite]?.(baseline, withOwnFolders(env)) : undefined;
    for (const [name, value] of Object.entries(timings))
      printRow({ name: `${suite}: ${name}`, values: [value, earlier?.[name] ?? 0], unit: "ms" });
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
