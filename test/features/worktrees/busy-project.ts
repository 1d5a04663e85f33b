import { Repo } from "./support";

/** Three worktrees at work, of which two cannot both land, and one in a second project. */
export async function busyProject(options: { tmux?: boolean } = {}) {
  const repo = new Repo({ "login.ts": "old\n", "README.md": "api\n" }, { folder: "api", ...options });
  repo.configure({ converge: { testCommand: "echo 12 tests passed" } });
  await repo.ok("config trust -y");
  const paths = {
    login: await repo.add("fix-login", { "login.ts": "retry\n" }),
    limit: await repo.add("rate-limit", { "login.ts": "limit\n" }),
    docs: await repo.add("docs", { "README.md": "more\n" }),
  };
  const site = new Repo(undefined, { home: repo.home, folder: "site" });
  await site.add("dark-mode");
  const steps = [{ user: "Retry the login once when the token has expired" }, { reply: "Done." }];
  repo.home.session("claude", { cwd: paths.login, steps, start: Date.now() });
  return Object.assign(repo, { paths, site });
}
