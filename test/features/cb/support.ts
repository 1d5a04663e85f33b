import { Database } from "bun:sqlite";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import type { TempHome } from "../../support/home";

const LAYOUTS = {
  linux: { app: ".config", data: ".local/share" },
  darwin: { app: "Library/Application Support", data: "Library/Application Support" },
  win32: { app: "AppData/Roaming", data: "AppData/Local" },
};

/** Made-up records of CodeBuddy's GUI clients, in a home with one OS's layout. */
export class GuiStores {
  readonly app: string;
  readonly data: string;
  readonly storage: string;

  constructor(
    private readonly home: TempHome,
    folder = ".",
    platform = process.platform,
  ) {
    this.app = join(folder, LAYOUTS[platform].app);
    this.data = join(folder, LAYOUTS[platform].data, "CodeBuddyExtension/Data");
    this.storage = join(this.app, "Code/User/globalStorage/tencent-cloud.coding-copilot");
  }

  json(path: string, value: unknown) {
    return this.home.write(path, JSON.stringify(value));
  }

  vscode(id: string, cwd: string, time: number, todo?: string) {
    const workspace = Buffer.from(cwd).toString("base64").replace(/[=/]/g, "_");
    const folder = this.home.mkdir(join(this.storage, "genie-history", workspace, "conversations", id));
    utimesSync(folder, new Date(time), new Date(time));
    this.json(join(this.storage, `message-queue/${id}.json`), { conversations: { [id]: { updatedAt: time + 1000 } } });
    if (todo) this.json(join(this.storage, `todos/${id}.json`), { todos: [{ content: "" }, { content: todo }] });
  }

  desktop(id: string, cwd: string, time: number, title: string) {
    using db = new Database(join(this.home.mkdir(join(this.app, "CodeBuddy")), "codebuddy-sessions.vscdb"));
    db.run("CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)");
    const value = Buffer.from(JSON.stringify({ cwd, title, createdAt: time, updatedAt: time + 1000 }));
    db.run("INSERT INTO ItemTable VALUES (?, ?), ('session:broken', '{')", [`session:${id}`, value]);
  }

  transcript(id: string, client: string, messages: [role: string, content: unknown][]) {
    const folder = join(this.data, "user", client, "account/history/5d41", id);
    for (const [at, [role, content]] of messages.entries())
      this.json(join(folder, `messages/m${at}.json`), { role, message: JSON.stringify({ role, content }) });
    this.json(join(folder, "index.json"), { messages: messages.map((_, at) => ({ id: `m${at}` })) });
  }
}
