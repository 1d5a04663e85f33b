import { describe, expect, test } from "bun:test";
import type { Step } from "../../scripts/made-up/session";
import { topicText } from "../../src/session/model";
import { withoutMarkdown } from "../../src/session/plain-line";
import { topicFor } from "../../src/session/topics";
import { TempHome } from "../support/home";

const HASH = "3f9a1c07be52d4461a0c9e8f7d6b5a4c3e2f1d0b";
const edit = (file: string): Step => ({ edit: `/work/shop/src/${file}`, from: "a", to: "b" });
const topics = async (home: TempHome) => (await home.json("full")).map(({ topic }) => topic);

test.each([
  ["Design a rate limiter for the public API", "Design a rate limiter for the public API"],
  ["OK, rename `getUser` to **loadUser** everywhere", "Rename getUser to loadUser everywhere"],
  ["Rebase https://github.com/acme/shop/pull/12?w=1, then push", "Rebase shop#12, then push"],
  ["Summarize https://www.example.com/blog/2027/retries.", "Summarize example.com/…/retries."],
  ["Rotate /var/log/shop/worker.log nightly", "Rotate …/worker.log nightly"],
  ["Implement the following plan: # Retry uploads ## Context They fail", "Retry uploads"],
  [
    `Take a look at commit ${HASH} and tell me why refunds round downwards`,
    "Take a look at commit 3f9a1c0 · refunds round downwards",
  ],
  ["Take a look at issue #266 and let me know what you think", "Take a look at issue #266 · cart.ts"],
  ["/pr-review 244", "/pr-review 244 · cart.ts"],
  ["/plan move billing events onto Kafka", "/plan move billing events onto Kafka"],
  ["fix the failing tests", "fix the failing tests · cart.ts"],
  ["排查 USB 枚举握手超时", "排查 USB 枚举握手超时"],
])("the topic of %p", (title, expected) => {
  expect(topicText({ title, topic: topicFor(title, { edited: ["cart.ts"] }) })).toBe(expected);
});

test.each([
  ["**Done.** See `a_b_c.ts` and [the docs](https://example.com/x).", "Done. See a_b_c.ts and the docs."],
  ["## Summary - *one* thing ## Next ```sh make ``` ok", "Summary - one thing · Next make ok"],
  ["| File | Lines | |---|---:| | a.ts | 3 |", "File · Lines · a.ts · 3"],
  ["It is **cut in the `middle of…", "It is cut in the middle of…"],
  ["`**kwargs` and `__init__` stay", "**kwargs and __init__ stay"],
  ["2 * 3 * 4, src/**/*.ts, snake_case_name, #12, ls | wc", "2 * 3 * 4, src/**/*.ts, snake_case_name, #12, ls | wc"],
])("%p as plain text", (line, expected) => {
  expect(withoutMarkdown(line)).toBe(expected);
});

describe("in a listing", () => {
  test("sessions that share a command each get words that the others do not show, and keep their title", async () => {
    using home = new TempHome();
    const review = [{ user: "/pr-review 244" }, { reply: "# Code review: PR #244 — Retry failed uploads\nFine." }];
    home.session("claude", { steps: [...review, { user: "yes" }, { user: "move the backoff into its own module" }] });
    home.session("codex", { steps: [...review, edit("upload.ts"), edit("upload.ts"), edit("queue.ts")] });
    home.session("claude", { steps: review });
    const expected = ["Retry failed uploads", "upload.ts, queue.ts", "move the backoff into its own module"];
    expect(await home.json("full")).toMatchObject(
      expected.map((clue) => ({ title: "/pr-review 244", topic: `/pr-review 244 · ${clue}` })),
    );
  });

  test("a prompt that says enough gets a clue only beside its like", async () => {
    using home = new TempHome();
    const user = "Upgrade the payment client to version five";
    home.session("claude", { steps: [{ user }, edit("cart.ts")] });
    expect(await topics(home)).toEqual([user]);
    home.session("claude", { steps: [{ user }, { reply: "`refund.ts` calls `api/pay.ts`, and `refund.ts` waits." }] });
    expect(await topics(home)).toEqual([`${user} · refund.ts, pay.ts`, `${user} · cart.ts`]);
  });

  test("a name from the agent or the user is left as it is", async () => {
    using home = new TempHome();
    const steps = [{ user: "/code-review" }, edit("cart.ts")];
    home.session("claude", { steps: [...steps, { title: `Look at \`${HASH}\`` }] });
    const { id } = home.session("kimi", { steps });
    await home.cw("rename", id, "/code-review");
    expect(await topics(home)).toEqual(["/code-review", `Look at \`${HASH}\``]);
  });

  test("clues follow appended turns and rewinds, whether the session is listed or archived", async () => {
    using home = new TempHome();
    const session = home.session("claude", { steps: [{ user: "/code-review" }, { reply: "Fine." }] });
    expect(await topics(home)).toEqual(["/code-review"]);
    session.add({ user: "yes" }, edit("cart.ts"));
    expect(await topics(home)).toEqual(["/code-review · cart.ts"]);
    session.add({ rewind: 1 }, { user: "no" }, edit("tax.ts"));
    await home.cw("index");
    expect(await topics(home)).toEqual(["/code-review · tax.ts"]);
  });

  test("no part of a secret is left by shortening it", async () => {
    using home = new TempHome();
    home.session("claude", {
      steps: [{ user: `/deploy API_TOKEN=${HASH}` }, { reply: `# Rotated with password=${HASH}` }],
    });
    const [topic] = await topics(home);
    expect(topic).toBe("/deploy API_TOKEN=[redacted] · Rotated with password=[redacted]");
  });
});
