import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { MadeUpSession, type MadeUpTool, type Step } from "./session";

const HOUR = 3600e3;

const SESSIONS: [tool: MadeUpTool, project: string, hoursAgo: number, steps: Step[]][] = [
  [
    "claude",
    "shop-api",
    0.4,
    [
      { user: "Checkout charges twice when the client retries" },
      { run: "npm test -- checkout", output: "FAIL checkout.test.ts\n  expected 1 charge, found 2", failed: true },
      { reply: "The retry sends a new request id, so the gateway sees **two payments**. It needs an idempotency key." },
      { user: "Add one, derived from the order id" },
      {
        edit: "src/checkout.ts",
        from: "await gateway.charge(order);",
        to: "await gateway.charge(order, { key: order.id });",
      },
      { todos: { "Send an idempotency key": "completed", "Cover refunds too": "pending" } },
      { run: "npm test -- checkout", output: "PASS checkout.test.ts (14 tests)" },
      { reply: "All 14 checkout tests pass. Refunds still need the same key." },
    ],
  ],
  [
    "codex",
    "shop-api",
    3,
    [
      { user: "Design a rate limiter for the public API" },
      { reply: "Use a token bucket for each key:\n\n```ts\nconst bucket = { tokens: 60, refillPerSecond: 1 };\n```" },
      { user: "Keep the buckets in Redis" },
      {
        run: "redis-cli ping",
        output: "Could not connect to Redis at 127.0.0.1:6379: Connection refused",
        failed: true,
      },
      { reply: "Redis is not running here, so the limiter falls back to memory in development." },
    ],
  ],
  [
    "kimi",
    "firmware",
    26,
    [
      { user: "你好" },
      { reply: "你好！今天要处理什么？" },
      { user: "排查 USB 枚举时握手超时的问题" },
      { run: "dmesg | tail -1", output: "usb 1-2: device descriptor read/64, error -110" },
      { reply: "描述符长度写错了，改成 18 字节后可以正常枚举。" },
    ],
  ],
  [
    "codebuddy",
    "infra",
    50,
    [
      { user: "The nightly backup logs connection refused since the Postgres upgrade" },
      { run: "pg_lsclusters", output: "17  main  5433  online" },
      { edit: "backup.sh", from: "PGPORT=5432", to: "PGPORT=5433" },
      { reply: "The new cluster listens on 5433." },
      { user: "Run it once to be sure" },
      { reply: "The backup finished in 41 seconds." },
    ],
  ],
  [
    "step",
    "infra",
    120,
    [
      { user: "Write a cron line for the first Monday of each month" },
      { reply: "Run on days 1-7 and test the weekday." },
    ],
  ],
  [
    "claude",
    "website",
    400,
    [
      { user: "Why does the home page shift as it loads?" },
      { reply: "The hero image has no height, so the text jumps when it arrives." },
      { user: "Fix it" },
      { edit: "index.html", from: '<img src="hero.avif">', to: '<img src="hero.avif" width="1200" height="600">' },
      { reply: "Layout shift is down from 0.31 to 0." },
    ],
  ],
];

/** Fills a home folder with a few sessions from several agents. */
export function writeDemoHome(home: string): MadeUpSession[] {
  return SESSIONS.map(([tool, project, hoursAgo, steps]) => {
    const cwd = join(home, "projects", project);
    mkdirSync(cwd, { recursive: true });
    return new MadeUpSession(home, tool, { cwd, start: Date.now() - hoursAgo * HOUR, steps });
  });
}
