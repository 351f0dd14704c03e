// Finds where edits go, and applies them. It touches no file.
import { escapeRegExp } from "../../common/text.js";
import type { Edit } from "./defects.js";

/** An edit, at its one place in a file's text. Lines count from 1, and both ends are included. */
export interface PlacedEdit extends Edit {
  from: number;
  to: number;
  lines: readonly [first: number, last: number];
}

const MOST_MATCHES = 1000;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** A model is shown neither blank lines nor the spaces that end a line, so it cannot copy them. */
function patternOf(old: string): RegExp {
  const parts = old.split(/[ \t]*\n(?:[ \t]*\n)*/).map(escapeRegExp);
  return new RegExp(parts.join(String.raw`[ \t]*\n(?:[ \t]*\n)*`), "g");
}

/** The edit's place, or what is wrong with it. */
export function placeEdit(edit: Edit, text: string): PlacedEdit | string {
  const { path, line } = edit;
  if (edit.old.trim() === "")
    return `An edit of ${path} has no old text. To add a line, replace its neighbour by both.`;
  const pattern = patternOf(edit.old);
  const places: PlacedEdit[] = [];
  for (let match = pattern.exec(text); match && places.length < MOST_MATCHES; match = pattern.exec(text)) {
    const [from, to] = [match.index, match.index + match[0].length];
    const [first, last] = [from + match[0].search(/\S/), from + match[0].trimEnd().length];
    // The same words, found again from further into the blank lines before them.
    if (places.at(-1)?.to !== to) places.push({ ...edit, from, to, lines: [lineAt(text, first), lineAt(text, last)] });
    pattern.lastIndex = from + 1;
  }
  if (places.length === 0) return `${path} does not have the old text of an edit. Copy it exactly, with its spaces.`;
  const [only, second] = places.length > 1 ? places.filter(({ lines }) => lines[0] === line) : places;
  if (only && !second) return only;
  return `${path} has the old text of an edit more than once. Give more of the text, or the line on which it starts.`;
}

export const sharesLines = (a: PlacedEdit["lines"], b: PlacedEdit["lines"]): boolean => a[0] <= b[1] && b[0] <= a[1];

/** The edits must be of this text, and must not overlap. */
export function applyEdits(text: string, edits: readonly PlacedEdit[]): string {
  return edits
    .toSorted((a, b) => b.from - a.from)
    .reduce((edited, edit) => edited.slice(0, edit.from) + edit.new + edited.slice(edit.to), text);
}
