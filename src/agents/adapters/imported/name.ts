// The name has a module of its own, so that a hook can know it without loading any reader.
export const IMPORTED_TOOL = "imported";
