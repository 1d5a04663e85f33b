import { expect, test } from "bun:test";
import { clip, contentsOf, entryOf, stepsOf } from "../../../src/ui/web/entries";

const message = (role, text, more = {}) => ({ role, text, time: 0, turn: 1, ...more });

test("results join their calls in any order, and nothing is lost when one is missing", () => {
  const steps = stepsOf([
    message("user", "go"),
    message("call", "first", { callId: "a" }),
    message("call", "never answered", { callId: "b" }),
    message("call", "third", { callId: "c" }),
    message("result", "3", { callId: "c" }),
    message("result", "1", { callId: "a" }),
    message("result", "stray", { callId: "z" }),
    message("assistant", "done"),
  ]);
  expect(Array.from(steps, (step) => entryOf(step, ""))).toMatchObject([
    { at: 0, role: "user" },
    { input: "first", output: "1", opensReply: true },
    { input: "never answered", output: "", opensReply: false },
    { input: "third", output: "3" },
    { input: "", output: "stray" },
    { at: 5, role: "assistant" },
  ]);
});

test("a folded call is named by its first field, with a path from the session's directory", () => {
  const steps = stepsOf([
    message("call", "file_path: /app/src/a.ts\nlimit: 5"),
    message("call", "file_path: /application/b.ts"),
    message("call", "note: /app/run", { action: "shell" }),
    message("output", "error: no such file"),
  ]);
  expect(Array.from(steps, (step) => entryOf(step, "/app").subject)).toEqual([
    "src/a.ts",
    "/application/b.ts",
    "note: /app/run",
    "error: no such file",
  ]);
});

test("clipped output keeps its true line count", () => {
  const [step] = stepsOf([message("call", "seq"), message("result", "line\n".repeat(5000))]);
  const { clipped, output, lines } = entryOf(clip(step), "");
  expect([clipped, output.length, lines.output]).toEqual([true, 2999, 5000]);
});

test("files touched leaves out an edit that failed", () => {
  const edit = (path, failed) => [
    message("call", "", { action: "edit", files: [path] }),
    message("result", "", { failed }),
  ];
  const messages = [...edit("/app/a.ts"), ...edit("/app/b.ts", true), ...edit("/app/a.ts"), ...edit("/apple/c.ts")];
  expect(contentsOf(stepsOf(messages), "/app").files).toEqual([
    { at: 0, path: "a.ts", edits: 2 },
    { at: 3, path: "/apple/c.ts", edits: 1 },
  ]);
});
