export const judgeOption = {
  judge: { value: "NAME", help: "the agent to ask, in place of the config's judges" },
} as const;

export const vaultOption = {
  vault: { value: "DIR", help: "the folder of notes, in place of CW_VAULT or the config's" },
} as const;
