// A scene is a short piece of work on an agent's screen, with what cw must make of it. Several agents play these.

export interface Call {
  name: string;
  arguments: object;
}

/** The mock says a text, makes a call, or fails with an HTTP status. A function is given the home folder. */
export type Reply = string | Call | { status: number; error: object } | ((home: string) => Promise<Call>);

export interface Step {
  /** The mock gives these replies, in order, to the conversation's next requests. */
  replies?: Reply[];
  /** Each is a key, a paste, or words to type. */
  input: string[];
  /** The step is over when the screen shows this. */
  until: RegExp;
}

export interface Scene {
  /** These go to the agent itself. */
  args?: string[];
  /** The mock takes its time over each reply. */
  isSlow?: true;
  steps: Step[];
  turns: number;
  /** The session has these messages, in this order, among others. Each is a label or action, and a part of the text. */
  messages: [label: string, text?: string][];
}

export const [ENTER, TAB, ESCAPE, UP, DOWN] = ["\r", "\t", "\x1b", "\x1b[A", "\x1b[B"];
export const PLAN = "Shard the narwhal table";
/** This prompt opens each scene with a subagent, whose own requests do not hold it. */
export const SURVEY = "survey the field";
export const SUBTASK = "count the burrows";
export const FINDING = "There are <nine> burrows & one den.";
export const QUESTION = {
  question: "Which database?",
  header: "Database",
  options: [
    { label: "Postgres", description: "Rows" },
    { label: "Redis", description: "Keys" },
  ],
};

/** Most scenes open with a prompt. */
export function ask(prompt: string, replies: Reply[], until: RegExp): Step {
  return { input: [prompt, ENTER], replies, until };
}

/** The agent asks before it acts on each step, and its first choice is taken. */
export function confirmed(scene: Scene, asks: RegExp): Scene {
  const steps = scene.steps.flatMap((step) => [
    { ...step, until: asks },
    { input: [ENTER], until: step.until },
  ]);
  return { ...scene, steps };
}

const TRACE = Array.from({ length: 40 }, (_, line) => `at frame${line} (wombat.js)`).join("\n");
const LOOKALIKE = "Continue from where you left off, but use tabs";

export const paste: Scene = {
  steps: [
    { input: [`\x1b[200~${TRACE}\x1b[201~`, " why does this fail", ENTER], replies: ["A null."], until: /A null\./ },
    ask(LOOKALIKE, ["Tabs it is."], /Tabs it is/),
  ],
  turns: 2,
  messages: [
    ["user", "why does this fail"],
    ["user", LOOKALIKE],
  ],
};

/** The slow mock takes 15 seconds over this. */
const DAWDLING = ". ".repeat(300);

/** The second prompt is typed while the mock is still making a call, which needs no approval as no agent has the tool. */
export const steering: Scene = {
  isSlow: true,
  steps: [
    ask("dig a well", [{ name: "dowse", arguments: { path: DAWDLING } }, "Digging.", "Digging."], /dig a well/),
    ask("make it deeper", [], /make it deeper.*Digging/s),
  ],
  turns: 2,
  messages: [["user", "dig a well"], ["user", "make it deeper"], ["assistant"]],
};

/** This scene needs an agent that keeps the start of a reply, which Codex and Gemini CLI do not. */
export const interruption: Scene = {
  isSlow: true,
  steps: [
    ask("lay a wall", [`Mixing mortar.\n\n${DAWDLING}`], /Mixing mortar/),
    { input: [ESCAPE], until: /interrupted|cancelled|aborted/i },
  ],
  turns: 1,
  messages: [["assistant", "Mixing mortar."], ["interrupted"]],
};

export const rateLimit: Scene = {
  steps: [
    ask(
      "one more thing",
      Array(12).fill({
        status: 429,
        error: { message: "You have hit your usage limit", type: "usage_limit_reached", code: "insufficient_quota" },
      }),
      /^(?!.*retrying).*hit your/is,
    ),
  ],
  turns: 1,
  messages: [["user"], ["rate-limit", "usage limit"]],
};

/** The keys choose the first option. */
export function question(name: string, input: object = { questions: [QUESTION] }, keys = [ENTER]): Scene {
  return {
    steps: [
      ask("pick a database", [{ name, arguments: input }, "Rows, then."], /Redis/),
      { input: keys, until: /Rows, then/ },
    ],
    turns: 1,
    messages: [
      ["question", "Which database?"],
      ["answer", "Postgres"],
    ],
  };
}

export function backgroundSubagent(name: string, input: object = {}): Scene {
  const call = { name, arguments: { description: "Survey", prompt: SUBTASK, run_in_background: true, ...input } };
  return {
    steps: [ask(SURVEY, [call, "It has started.", "The survey is in."], /survey is in/)],
    turns: 1,
    messages: [["subagent", FINDING]],
  };
}

/** The calls leave "Wedge the clay" done and "Throw the pot" open. */
export function tasks(calls: Call[], args: string[] = []): Scene {
  return {
    args,
    steps: [ask("make a pot", [...calls, "Half done."], /Half done/)],
    turns: 1,
    messages: [["todo", "- [x] Wedge the clay\n- [ ] Throw the pot"]],
  };
}

export const TASK_CALLS: Call[] = [
  { name: "TaskCreate", arguments: { subject: "Wedge the clay", description: "By hand" } },
  { name: "TaskCreate", arguments: { subject: "Throw the pot", description: "On the wheel" } },
  { name: "TaskUpdate", arguments: { taskId: "1", status: "completed" } },
];

/** The agent goes on towards a goal by itself, for as long as it is left open. */
export const goal: Scene = {
  steps: [ask("/goal make the quokka test pass", ["Working on it."], /Working on it|The answer is/)],
  turns: 1,
  messages: [["user", "make the quokka test pass"]],
};

/** `keys` lead from the agent's question to its field for feedback. */
export function refusal(call: Call, asks: RegExp, keys: string[], args: string[] = []): Scene {
  return {
    args,
    steps: [
      ask("tidy up", [call, "Left alone."], asks),
      { input: [...keys, "keep the folder", ENTER], until: /Left alone/ },
    ],
    turns: 1,
    messages: [["feedback", "keep the folder"]],
  };
}

/** The last call proposes the plan, which is sent back with feedback and then approved. */
export function planReview(
  args: string[],
  calls: Reply[],
  asks: RegExp,
  keys: { revise: string[]; approve: string[] },
): Scene {
  return {
    args,
    steps: [
      ask("plan the migration", [...calls, ...calls.slice(-1), "Starting now."], asks),
      { input: [...keys.revise, "use smaller steps", ENTER], until: asks },
      { input: keys.approve, until: /Starting now/ },
    ],
    turns: 1,
    messages: [["plan", PLAN], ["rejected"], ["feedback", "use smaller steps"], ["plan", PLAN], ["approved"]],
  };
}

export function compaction(command = "/compact"): Scene {
  return {
    steps: [
      ask("dig a well", ["Dug deep."], /Dug deep/),
      ask("line it", ["Lined with stone."], /Lined with stone/),
      ask(`${command} keep the depth of the well`, [], /compacted|compressed|compaction|summar/i),
    ],
    turns: 2,
    messages: [["feedback", "keep the depth of the well"]],
  };
}
