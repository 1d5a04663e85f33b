export const judgeOption = {
  judge: { value: "NAME", help: "the agent to ask, in place of the config's judges" },
} as const;
