// Runs tests on the Windows binary under Wine 10: npm run test:wine -- DEBIAN_ROOT [FILE...]. See docs/dev/testing.md.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./build";
import { fetchRuntime, scratchFolder } from "./release";

const WINE = "/usr/lib/wine/wine64";
const DEFAULT_TESTS = ["release", "names", "cmd-shim", "tools"].map((name) => `./test/features/upkeep/${name}.test.ts`);

// The namespaces leave Wine a private loopback as its only network, and end its background processes with the run.
const ENTER = `
  root=$1 project=$2 scratch=$3
  shift 3
  ip link set lo up
  mkdir -p "$root/project" "$root/scratch"
  mount --bind "$project" "$root/project"
  mount --bind "$scratch" "$root/scratch"
  mount --rbind /dev "$root/dev"
  mount -t proc proc "$root/proc"
  chroot "$root" env -i -C /project HOME=/scratch LANG=C.UTF-8 WINEDEBUG=-all "$@"
`;

const [debianRoot, ...files] = process.argv.slice(2);
if (debianRoot && existsSync(join(debianRoot, WINE))) {
  using scratch = scratchFolder();
  const bun = (await fetchRuntime("windows-x64", scratch.path)).replace(scratch.path, "/scratch");
  const isolate = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child"];
  const enter = ["sh", "-ec", ENTER, "sh", resolve(debianRoot), ROOT, scratch.path];
  const options = ["--timeout", "180000", "--preload", "./test/features/upkeep/wine-preload.ts"];
  const test = [WINE, bun, "test", ...options, ...(files.length > 0 ? files : DEFAULT_TESTS)];
  process.exitCode = await Bun.spawn([...isolate, ...enter, ...test], { stdio: ["ignore", "inherit", "inherit"] })
    .exited;
} else {
  console.error(`name a Debian 13 root that holds ${WINE}; docs/dev/testing.md shows how to make one`);
  process.exitCode = 2;
}
