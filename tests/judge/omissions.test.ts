import { expect, test } from "vitest";
import { omissionList } from "../../src/judge/prompt/markup.js";

const listOf = (folder: string, maxBytes: number): string =>
  omissionList(
    ["one.png", "two.png"].map((name) => ({ path: folder + name, reason: "image" })),
    maxBytes,
  );

test.each([
  ["a/b/", 100, "a/b/one.png\n  a/b/two.png"],
  ["a/b/", 22, "a/ (2 files)"],
  ["a/", 22, "./ (2 files)"],
  ["", 1, "one.png\n  two.png"],
  ["a/b/c/d/e/f/g/", 100, "a/b/c/d/e/f/g/one.png\n  a/b/c/d/e/f/g/two.png"],
  ["a/b/c/d/e/f/g/", 30, "a/b/c/d/ (2 files)"],
])("files in %j with %i bytes of room are folded no further than is needed", (folder, maxBytes, expected) => {
  expect(listOf(folder, maxBytes)).toBe(`<not_shown>\nimage:\n  ${expected}\n</not_shown>`);
});
