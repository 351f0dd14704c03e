import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { TextDecoder } from "node:util";

/** A Windows-1252 letter before closing punctuation, as in „Maß“ or « café », is valid UTF-8 by accident. */
const UTF8_BY_ACCIDENT =
  /(?:[\xc4-\xcd\xd2-\xdf]|[\xe0\xe1\xe8-\xed][\x85\x92-\x94\xa0])[\x85\x91-\x94\x96\x97\xa0\xab\xbb]/g;

/** UTF-16 starts with a byte-order mark, or with printable ASCII in which every other byte is zero. */
export function utf16Decoder(bytes: Buffer): TextDecoder | null {
  const head = bytes.toString("latin1", 0, Math.min(bytes.length - (bytes.length % 2), 32));
  if (/^\xff\xfe|^(?:[\s -~]\0){2,}$/.test(head)) return new TextDecoder("utf-16le");
  return /^\xfe\xff|^(?:\0[\s -~]){2,}$/.test(head) ? new TextDecoder("utf-16be") : null;
}

/** Reads UTF-8, even damaged, or else Windows-1252. chardet and jschardet take UTF-8 with one bad byte for a code page. */
export function decodeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  const telling = Buffer.from(bytes.toString("latin1").replace(UTF8_BY_ACCIDENT, " "), "latin1");
  // Node 20's own TextDecoder reads Windows-1252 as Latin-1, which loses curly quotes and the euro sign.
  const iconv: typeof import("iconv-lite") = createRequire(import.meta.url)("iconv-lite");
  return iconv.decode(bytes, /[\u0080-\uFFFC]/.test(telling.toString()) ? "utf8" : "win1252", { stripBOM: false });
}

/** Reads UTF-8, UTF-16 or Windows-1252, drops a byte-order mark, and turns CRLF into LF. */
export function decodeText(bytes: Buffer): string {
  const text = utf16Decoder(bytes)?.decode(bytes) ?? decodeBytes(bytes);
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** For what a person wrote. Where there are line feeds, a carriage return is a part of its line. */
export const withLineFeeds = (text: string): string => (text.includes("\n") ? text : text.replaceAll("\r", "\n"));

/** Decides by content, from the first few kilobytes of a file. */
export function isText(head: Buffer): boolean {
  if (utf16Decoder(head)) return true;
  let controls = 0;
  for (const byte of head) {
    if (byte === 0) return false;
    if (byte < 7 || (byte > 13 && byte < 27)) controls++;
  }
  return controls <= head.length / 50 && head.toString("latin1", 0, 5) !== "%PDF-";
}

export function isLfsPointer(head: Buffer): boolean {
  return head.toString("latin1", 0, 40).startsWith("version https://git-lfs.github.com/spec/");
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

export function oneLine(text: string): string {
  // A lone space is left alone, which is several times as fast on prose.
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** Removes escape sequences and control characters, so that outside text cannot drive a terminal. */
export function stripControls(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
  return text.replace(/\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "");
}

/** No Git LFS pointer is larger. */
export const MAX_POINTER_BYTES = 1024;

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
