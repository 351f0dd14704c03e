import { getOrInsert, groupBy } from "../../../common/collections.js";
import { readChunks } from "../../../common/lines.js";
import { escapeRegExp, stripControls } from "../../../common/text.js";
import type { ListedFile } from "../../../runs/index.js";
import { Refusal } from "../http.js";
import type { Found, Hit } from "./data.js";
import { entryOf, type Store } from "./store.js";

const MOST_HITS = 100;
const MOST_NAMES = 20;
/** What has been found by then is shown, and the page asks for the rest. */
const TURN_MS = 400;
const [CHARACTERS_BEFORE, CHARACTERS_AFTER] = [30, 160];
const LONGEST_HELD = 2 ** 20;
const KINDS_FIRST = ["code", "notebook", "prose"];

/** Plain text, in which a space also finds `_`, `-` or nothing. Case counts only if there is a capital. */
function patternOf(query: string): RegExp {
  const words = query.trim().split(/\s+/);
  const source = words.map(escapeRegExp).join("[ \\t_-]*");
  return new RegExp(source, /\p{Lu}/u.test(query) ? "g" : "gi");
}

/** Pieces that end with a line, unless the line is endless. */
async function* piecesOf(store: Store, file: ListedFile): AsyncGenerator<string> {
  const text = await store.text(file);
  if ("lines" in text) return yield text.lines.join("\n");
  let held = "";
  for await (const chunk of readChunks(text.location)) {
    const end = chunk.lastIndexOf("\n") + 1 || (held.length > LONGEST_HELD ? chunk.length : 0);
    if (end > 0) yield store.mask(held + chunk.slice(0, end));
    held = end > 0 ? chunk.slice(end) : held + chunk;
  }
  yield store.mask(held);
}

function feedsBetween(text: string, from: number, to: number): number {
  let feeds = 0;
  for (let at = text.indexOf("\n", from); at >= 0 && at < to; at = text.indexOf("\n", at + 1)) feeds++;
  return feeds;
}

function excerptAt(text: string, at: number): string {
  const before =
    text
      .slice(Math.max(0, at - CHARACTERS_BEFORE), at)
      .split("\n")
      .at(-1) ?? "";
  // Copied, because a slice keeps all of its text in memory.
  return Buffer.from(stripControls(before + text.slice(at, at + CHARACTERS_AFTER).split("\n")[0]).trim()).toString();
}

/** One hit for each line after `afterLine` that matches. */
async function* hitsIn(
  store: Store,
  file: ListedFile,
  pattern: RegExp,
  afterLine: number,
  isWanted: () => boolean,
): AsyncGenerator<Hit> {
  let [line, reported] = [1, afterLine];
  for await (const piece of piecesOf(store, file)) {
    if (!isWanted()) return;
    let counted = 0;
    for (const { index } of piece.matchAll(pattern)) {
      line += feedsBetween(piece, counted, index);
      counted = index;
      if (line > reported) yield { path: file.path, line, text: excerptAt(piece, index) };
      reported = Math.max(reported, line);
    }
    line += feedsBetween(piece, counted, piece.length);
  }
}

function textsAmong(files: readonly ListedFile[]): ListedFile[] {
  const texts = files.filter((file) => ["text", "table"].includes(entryOf(file).form));
  const byKind = groupBy(texts, ({ kind }) => KINDS_FIRST.indexOf(kind));
  return [...KINDS_FIRST.keys(), -1].flatMap((kind) => byKind.get(kind) ?? []);
}

/** A long search takes many turns over the same files. */
const inOrder = new WeakMap<readonly ListedFile[], ListedFile[]>();

export interface Search {
  query: string;
  /** The `next` of the answer before. */
  after: string | null;
  most?: number;
  /** False once the page has stopped waiting. */
  isWanted(): boolean;
}

/** Names first, and then the text of code, of prose and of the rest. */
export async function search(
  store: Store,
  files: readonly ListedFile[],
  { query, after, most = MOST_HITS, isWanted }: Search,
): Promise<Found> {
  const pattern = patternOf(query);
  const named = after === null && files.length > 1 ? files.filter(({ path }) => path.search(pattern) >= 0) : [];
  const hits: Hit[] = named.slice(0, MOST_NAMES).map(({ path }) => ({ path, line: 0, text: "" }));
  const texts = getOrInsert(inOrder, files, () => textsAmong(files));
  const [first = 0, afterLine = 0] = (after ?? "0:0").split(":").map(Number);
  const deadline = Date.now() + TURN_MS;
  let unread = 0;
  for (const [at, file] of texts.entries()) {
    if (at < first) continue;
    if (at > first && (Date.now() > deadline || !isWanted())) return { hits, unread, next: `${at}:0` };
    try {
      for await (const hit of hitsIn(store, file, pattern, at === first ? afterLine : 0, isWanted)) {
        hits.push(hit);
        if (hits.length >= most) return { hits, unread, next: `${at}:${hit.line}` };
      }
    } catch (error) {
      if (!(error instanceof Refusal) || error.status >= 500) throw error;
      unread++;
    }
  }
  return { hits, unread, next: null };
}
