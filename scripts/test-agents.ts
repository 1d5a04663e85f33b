// Runs the contract suite: the real agent CLIs, offline, against a mock model. Arguments go to `bun test`.
// With `--run FILE`, that script is run among the agents in its place.
// CW_TEST_AGENTS_DIR names a folder where they are already installed; otherwise the latest versions are fetched.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { contractAgents } from "../test/contract/agents";
import { ROOT } from "./build";

const MIN_NODE = 22;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const node = Bun.which("node") ?? fail(`The agents need Node ${MIN_NODE} or later on PATH.`);
const major = Number(/\d+/.exec(Bun.spawnSync([node, "--version"]).stdout.toString()));
if (major < MIN_NODE) fail(`The agents need Node ${MIN_NODE} or later on PATH; this is ${major}.`);
if (!Bun.which("unshare") || !Bun.which("ip"))
  fail("The private network needs Linux, with unshare (util-linux) and ip (iproute2).");

const folder = process.env.CW_TEST_AGENTS_DIR ?? join(tmpdir(), "cw-test-agents");
if (!process.env.CW_TEST_AGENTS_DIR || !existsSync(join(folder, "node_modules"))) {
  mkdirSync(folder, { recursive: true });
  const packages = ["@copilotkit/aimock", ...contractAgents.map((agent) => agent.package)].map(
    (name) => `${name}@latest`,
  );
  if (!Bun.spawnSync(["npm", "install", "--prefix", folder, ...packages], { stdio: ["ignore", 2, 2] }).success)
    process.exit(1);
}

// The tests get a network namespace whose only device is its own loopback, and a PID namespace that takes every agent
// down with it. The inner user namespace drops root, under which some agents refuse their permission flags.
const isolate = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
const asUser = 'ip link set lo up && unshare --map-user=1000 --map-group=1000 "$@"';
const suites = readdirSync(join(ROOT, "test/contract")).filter((name) => name.endsWith(".contract.ts"));
const args = process.argv.slice(2);
const suite = ["test", "--timeout", "180000", ...suites.map((name) => `./test/contract/${name}`), ...args];
const test = [process.execPath, ...(args[0] === "--run" ? args.slice(1) : suite)];
const env = { PATH: `${dirname(node)}:/usr/sbin:/usr/bin:/sbin:/bin`, INSTALLED_AGENTS: folder };
process.exitCode = await Bun.spawn([...isolate, "sh", "-c", asUser, "sh", ...test], {
  cwd: ROOT,
  env,
  stdio: ["ignore", 1, 2],
}).exited;
