/** This is a blue square of 32 pixels, in base64. */
export const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAKklEQVR42mNQaDhAU8QwasGoBaMWjFowasGoBaMWjFowasGoBaMWDBULAIA5gEwdbtqZAAAAAElFTkSuQmCC";
