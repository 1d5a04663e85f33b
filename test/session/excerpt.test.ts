import { expect, test } from "bun:test";
import { excerpt } from "../../src/session/excerpt";
import { entriesMarkdown, fenced, proseText } from "../../src/session/markdown";
import { ANY_AGENT, typedText } from "../../src/session/prompts";
import { topicOf } from "../../src/session/titles";

const message = (role, text: string) => ({ role, text, time: 0, turn: 0 });
const render = (entries) => [...entriesMarkdown(entries)].join("\n\n");

test.each(["word ", "汉字"])(
  "a long session of %j keeps its opening, latest recap and end within the budget",
  (filler) => {
    const turns = Array.from({ length: 500 }, (_, turn) => [
      ...(turn % 200 === 100 ? [message("recap", `recap ${turn} ${filler.repeat(9000)}`)] : []),
      message("user", turn === 0 ? "hi" : `prompt ${turn}.`),
      message("call", "make"),
      message("result", `start ${filler.repeat(2000)} end ${turn}`),
      message("assistant", `reply ${turn} ${filler.repeat(40)}`),
    ]);
    const text = render(excerpt(turns.flat(), 20_000));
    expect(Buffer.byteLength(text)).toBeWithin(15_000, 20_000);
    for (const kept of [
      "prompt 1.",
      "recap 300",
      "middle of the session elided",
      "prompt 499.",
      "end 499",
      "reply 499",
    ])
      expect(text).toContain(kept);
    for (const dropped of ["recap 100", "prompt 250."]) expect(text).not.toContain(dropped);
  },
);

test("a last turn of many tool calls does not push out its prompt or what was said before", () => {
  const calls = Array.from({ length: 2000 }, () => [message("call", "ls"), message("result", "x".repeat(500))]);
  const said = [message("user", "open"), message("assistant", "earlier reply"), message("user", "the real task")];
  const text = render(excerpt([...said, ...calls.flat()], 5000));
  expect(text).toMatch(/earlier reply[\s\S]*the real task[\s\S]*\d+ tool messages elided/);
});

test("a short session is whole", () => {
  const messages = [message("user", "a question"), message("result", "out"), message("assistant", "b")];
  expect(excerpt(messages, 5000)).toEqual(messages);
});

test("transcript text adds no markup to Markdown", () => {
  const hostile = "<img src=x onerror=alert(1)> ![x](http://e/x) `<b>`\n## User\n```js\n<i>";
  const html = Bun.markdown.html(
    render([message("assistant", hostile), message("result", "```\n<script>"), message("user", "next")]),
  );
  expect(html).not.toMatch(/<(img|script|b|i)\b/);
  expect(html.match(/<h2>.*<\/h2>/g)).toEqual(["<h2>Assistant</h2>", "<h2>User</h2>"]);
});

test("backticks that open no code span do not let HTML through", () => {
  expect(Bun.markdown.html(render([message("assistant", "a `` <img src=x> `")]))).not.toContain("<img");
});

test("a megabyte of backticks, blank lines or unclosed reminders comes through whole", () => {
  const [ticks, blank] = [`${"`".repeat(1e6)} x\``, `a${"\n".repeat(1e6)}b`];
  expect([proseText(ticks) === ticks, fenced(blank).includes(blank)]).toEqual([true, true]);
  const unclosed = `x${"<system-reminder>".repeat(60_000)}`;
  expect(typedText(`<system-reminder>a</system-reminder>\n${unclosed}`, [ANY_AGENT]) === unclosed).toBe(true);
});

test.each([
  "Hi!",
  "你好。",
  "¡Hola!",
  "Привет",
  "ok",
  "ls",
  "$ make\nerror",
  "dev@box:~/p$ ls",
  "/home/dev/p",
  "https://example.com/x",
])("%j is no title", (prompt) => expect(topicOf(prompt)).toBe(""));
