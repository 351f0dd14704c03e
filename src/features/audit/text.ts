import type { Place } from "../../runs/index.js";

const REACH = 160;

/** Finds the line of each offset in a text. Offsets that rise cost one pass in all. */
export function lineFinder(text: string): (offset: number) => number {
  let [line, start] = [1, 0];
  let end = text.indexOf("\n");
  return (offset) => {
    if (offset < start) [line, start, end] = [1, 0, text.indexOf("\n")];
    while (end >= 0 && end < offset) [line, start, end] = [line + 1, end + 1, text.indexOf("\n", end + 1)];
    return line;
  };
}

/** The line that holds `offset`, cut round it. It is a copy, since a slice would keep all of `text` in memory. */
export function quoteAround(text: string, offset: number): string {
  const before = text.slice(Math.max(0, offset - REACH), offset);
  const after = text.slice(offset, offset + REACH).split("\n", 1)[0];
  return Buffer.from(before.slice(before.lastIndexOf("\n") + 1) + after)
    .toString()
    .trim();
}

export function placeFinder(file: string, text: string): (offset: number) => Place {
  const lineAt = lineFinder(text);
  return (offset) => ({ file, line: lineAt(offset), quote: quoteAround(text, offset) });
}

/** Blanks text out, and keeps every offset and line where it was. */
export const blank = (text: string): string => text.replace(/[^\n]/g, " ");
