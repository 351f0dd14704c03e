import { groupBy } from "../../common/collections.js";
import { plural } from "../../common/format.js";
import { truncate } from "../../common/text.js";
import type { NumberedLine } from "../evidence/digest.js";

const TAGS = [
  ...["paper", "addendum", "judge_addendum", "submission", "reproduction", "file", "not_shown"],
  ...["figures", "lookups", "lookup", "criteria", "criterion"],
];

/** Our own tags, and the `<|…|>` markers that a local server's chat template would take for the end of a turn. */
const STRUCTURE = new RegExp(`<(?=\\s{0,8}/?\\s{0,8}(?:${TAGS.join("|")})(?![\\w-])|[|｜]\\w)`, "gi");

/** Outside text can neither open nor close a part of the request. Everything else in it stays as written. */
export const defuse = (text: string): string => text.replace(STRUCTURE, "&lt;");

/** A name from the submission, safe inside an attribute or on a line of its own. */
export const safeName = (name: string): string =>
  name.replace(/[<>"\p{Cc}\u2028\u2029]/gu, (character) => encodeURIComponent(character));

export function section(tag: string, body: string, attributes: Record<string, string | undefined> = {}): string {
  const written = Object.entries(attributes).map(([name, value]) => (value ? ` ${name}="${safeName(value)}"` : ""));
  return `<${tag}${written.join("")}>\n${body}\n</${tag}>`;
}

export const LINE_LENGTH = 4000;

/** Blank lines are skipped to save tokens; the numbers still show where they were. */
export function numbered(lines: readonly NumberedLine[], lineLength = LINE_LENGTH): string {
  const shown = lines.filter(([, text]) => text.trim() !== "");
  return defuse(shown.map(([number, text]) => `${number}|${truncate(text.trimEnd(), lineLength)}`).join("\n"));
}

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** Something that the model was not shown, or was shown only in part. */
export interface Omission {
  path: string;
  reason: string;
  size?: number;
}

function folderOf(path: string, depth: number): string {
  const parts = path.split("/");
  return parts.length > depth + 1 ? `${parts.slice(0, depth).join("/") || "."}/` : path;
}

function listAtDepth(omissions: readonly Omission[], depth: number): string {
  const byFolder = (same: Omission[]): Map<string, Omission[]> =>
    groupBy(same, ({ path }) => folderOf(path, depth - 1));
  const describe = ([folder, members]: [string, Omission[]]): string => {
    const [only] = members;
    if (!only || members.length > 1) return `  ${safeName(folder)} (${plural(members.length, "file")})`;
    // No size is given, or a change to a file that is not shown would change the request.
    return `  ${safeName(only.path)}`;
  };
  return [...groupBy(omissions, ({ reason }) => reason)]
    .flatMap(([reason, same]) => [`${safeName(reason)}:`, ...[...byFolder(same)].map(describe)])
    .join("\n");
}

/** Names every file if there is room, and otherwise folds the deepest folders into counts. */
export function omissionList(omissions: readonly Omission[], maxBytes: number): string {
  if (omissions.length === 0) return "";
  let list = "";
  const deepest = omissions.reduce((most, { path }) => Math.max(most, path.split("/").length), 0);
  for (const depth of [deepest, ...[5, 4, 3, 2, 1].filter((folded) => folded < deepest)]) {
    list = listAtDepth(omissions, depth);
    if (byteLength(list) <= maxBytes) break;
  }
  return section("not_shown", truncate(list, Math.max(200, maxBytes)));
}
