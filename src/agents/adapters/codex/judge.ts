// No one flag takes Codex's tools away: some follow features, some the model's catalog entry, some the MCP servers.
import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import { writeAtomic } from "../../../platform/files";
import { capture } from "../../../platform/process";
import { oneLine, parseIfValid } from "../../../session/text";
import type { JudgeCall, JudgePlan } from "../../kit/judging";

const FEATURES = "shell_tool multi_agent view_image sleep_tool goals apps plugins hooks image_generation memories";
const SETTINGS = [
  // Unlike --disable, this form accepts a feature that the installed version lacks.
  ...FEATURES.split(" ").map((feature) => `features.${feature}=false`),
  "web_search=disabled",
  "agents.enabled=false",
  "tools.experimental_request_user_input.enabled=false",
  "project_doc_max_bytes=0",
  "notify=[]",
];
const NO_TOOLS = {
  tool_mode: null,
  apply_patch_tool_type: null,
  multi_agent_version: null,
  supports_search_tool: false,
  experimental_supported_tools: [],
};

function overrides(settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}

async function query<Shape>({ host, cwd }: JudgeCall, ...args: string[]): Promise<Shape> {
  const launch = { argv: ["codex", ...overrides(SETTINGS), ...args], cwd };
  const { stdout, stderr } = await capture(host, launch, { signal: AbortSignal.timeout(30_000) });
  const answer = parseIfValid<Shape>(stdout);
  if (answer) return answer;
  throw new CwError(`codex ${args.join(" ")} failed (${oneLine(stderr)}), so its tools cannot be taken away`);
}

export async function judgeWithCodex(call: JudgeCall): Promise<JudgePlan> {
  const [{ models }, servers] = await Promise.all([
    query<{ models: object[] }>(call, "debug", "models"),
    query<{ name: string }[]>(call, "mcp", "list", "--json"),
  ]);
  const catalog = join(call.scratch, "models.json");
  writeAtomic(catalog, JSON.stringify({ models: models.map((model) => ({ ...model, ...NO_TOOLS })) }), {
    disposable: true,
  });
  const serversOff = servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`);
  const settings = [...SETTINGS, `model_catalog_json=${JSON.stringify(catalog)}`, `mcp_servers={${serversOff.join()}}`];
  return {
    argv: ["codex", "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", ...overrides(settings), "-"],
  };
}
