// A new checkout has only what git tracks. This finds what else the user's own checkout relies on.

import { entryAt } from "./changes";
import { ignoredSecrets } from "./copies";
import type { Repository } from "./repository";
import type { Worktree } from "./store";

/** Each lock file has the command that installs what it pins. */
const INSTALLERS = {
  "package-lock.json": "npm ci",
  "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
  "yarn.lock": "yarn install",
  "bun.lock": "bun install --frozen-lockfile",
  "bun.lockb": "bun install --frozen-lockfile",
  "uv.lock": "uv sync",
  "poetry.lock": "poetry install",
  "Pipfile.lock": "pipenv sync",
  "Gemfile.lock": "bundle install",
  "composer.lock": "composer install",
  "mix.lock": "mix deps.get",
  "pubspec.lock": "dart pub get",
  "Podfile.lock": "pod install",
};

export interface Lacks {
  /** These ignored files, such as `.env`, were not copied in. */
  files: string[];
  /** Nothing installs what these lock files pin. */
  lockFiles: string[];
  submodules: boolean;
  /** This set-up command would mend the last two. */
  setup: string;
}

export async function findLacks(repository: Repository, worktree: Worktree): Promise<Lacks> {
  const { project, settings } = repository;
  const files = (await ignoredSecrets(repository, project.root)).filter((path) => !entryAt(worktree.path, path));
  const locks = settings.setup ? [] : Object.entries(INSTALLERS).filter(([name]) => entryAt(worktree.path, name));
  const submodules = entryAt(worktree.path, ".gitmodules") !== undefined && !settings.setup?.includes("submodule");
  const commands = [
    submodules && "git submodule update --init --recursive",
    settings.setup,
    ...locks.map(([, command]) => command),
  ];
  const setup = [...new Set(commands)].filter(Boolean).join(" && ");
  return { files, lockFiles: locks.map(([name]) => name), submodules, setup };
}
