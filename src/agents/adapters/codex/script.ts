// Current models call their tools from JavaScript, as in `await tools.exec_command({ cmd: "ls" })`. A legacy rollout,
// which is what a session becomes after a handoff, has no other record of those commands.

export interface ScriptCall {
  tool: string;
  /** The input is missing when the script computes it. */
  input?: unknown;
}

/** A token is a string, a comment, the opening of a tool's call, or a parenthesis. An unclosed string runs to the end. */
const TOKEN = /(["'`])(?:(?!\1)[^\\]|\\[\s\S])*\1?|\/\/.*|\btools\.(\w+)\(|[()]/g;

/** JSON5 has no template strings, so one without substitutions is rewritten with double quotes. */
function literal(source: string): unknown {
  const json5 = source.replace(TOKEN, (token, quote) => {
    if (quote !== "`" || token.includes("${")) return token;
    return `"${token.slice(1, -1).replace(/\\[\s\S]|["\n]/g, (found) => ({ '"': '\\"', "\n": "\\n" })[found] ?? found)}"`;
  });
  try {
    return Bun.JSON5.parse(json5);
  } catch {
    return undefined;
  }
}

export function callsInScript(script: string): ScriptCall[] {
  const calls: ScriptCall[] = [];
  let open: { call: ScriptCall; start: number; depth: number } | undefined;
  for (const { 0: token, 2: tool, index } of script.matchAll(TOKEN)) {
    if (tool) {
      open = { call: { tool }, start: index + token.length, depth: 1 };
      calls.push(open.call);
    } else if (open && token === "(") open.depth++;
    else if (open && token === ")" && --open.depth === 0) {
      open.call.input = literal(script.slice(open.start, index));
      open = undefined;
    }
  }
  return calls;
}
