// Finds what read-excel-file does not tell. It gives an error value or an uncalculated formula as an empty cell, which
// would count 0, and it has no limit on what a workbook unpacks to or on the cells that it fills in.
import { posix } from "node:path";
import { text } from "node:stream/consumers";
import { MAX_INPUT_FILE_BYTES } from "../../../common/files.js";
import { formatBytes, formatCount } from "../../../common/format.js";
import { MAX_TABLE_CELLS } from "../../../common/table.js";

/** What a cell shows where the workbook library gives it as empty, which would mean a missing submission. */
export type Faults = [row: number, column: number, shown: string][];

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function attribute(tag: string, name: string): string {
  const value = new RegExp(`[\\s:]${name}="([^"]*)"`).exec(tag)?.[1] ?? "";
  return value.replace(/&(\w+);/g, (whole, entity: string) => ENTITIES[entity] ?? whole);
}

const tagsOf = (xml: string | undefined, name: string): string[] =>
  xml?.match(new RegExp(`<(?:\\w+:)?${name}\\s[^<>]*>`, "g")) ?? [];

/** The XML files of a workbook, by their own names. */
async function partsOf(bytes: Buffer): Promise<Map<string, string>> {
  const { fromBufferPromise } = await import("yauzl");
  const zip = await fromBufferPromise(bytes);
  const parts = new Map<string, string>();
  let size = 0;
  for await (const entry of zip.eachEntry()) {
    if (!/\.(xml|rels)$/.test(entry.fileName)) continue;
    size += entry.uncompressedSize;
    if (size > MAX_INPUT_FILE_BYTES) throw new Error(`it unpacks to over ${formatBytes(MAX_INPUT_FILE_BYTES)}`);
    parts.set(posix.basename(entry.fileName), await text(await zip.openReadStreamPromise(entry)));
  }
  return parts;
}

function scanSheet(xml: string, name: string): Faults {
  const faulty: Faults = [];
  let [rows, columns] = [0, 0];
  for (const cell of xml.split(/<(?:\w+:)?c(?=\s)/)) {
    const [, letters, digits] = /^[^>]*\sr="([A-Z]+)(\d+)"/.exec(cell) ?? [];
    const [value, kind] = [/<(?:\w+:)?[vt]\b[^<>/]*>([^<]+)/.exec(cell)?.[1], /^[^>]*\st="(\w+)"/.exec(cell)?.[1]];
    const uncalculated = !value && kind !== "str" && /<(?:\w+:)?f\b/.test(cell);
    if (!letters || !(value || uncalculated)) continue;
    const [row, column] = [Number(digits), [...letters].reduce((at, letter) => at * 26 + letter.charCodeAt(0) - 64, 0)];
    [rows, columns] = [Math.max(rows, row), Math.max(columns, column)];
    // The workbook library fills in every cell up to a sheet's furthest value.
    if (rows * columns > MAX_TABLE_CELLS)
      throw new Error(
        `sheet "${name}" reaches ${letters}${digits}, which is over ${formatCount(MAX_TABLE_CELLS)} cells`,
      );
    if (uncalculated || kind === "e")
      faulty.push([row - 1, column - 1, value ?? "a formula that was never calculated"]);
  }
  return faulty;
}

/** Each sheet's error values and uncalculated formulas, by its name. It throws for a workbook too large to read. */
export async function scanWorkbook(bytes: Buffer): Promise<Map<string, Faults>> {
  const parts = await partsOf(bytes);
  const links = tagsOf(parts.get("workbook.xml.rels"), "Relationship");
  const files = new Map(links.map((tag) => [attribute(tag, "Id"), posix.basename(attribute(tag, "Target"))]));
  return new Map(
    tagsOf(parts.get("workbook.xml"), "sheet").map((tag) => {
      const name = attribute(tag, "name");
      return [name, scanSheet(parts.get(files.get(attribute(tag, "id")) ?? "") ?? "", name)];
    }),
  );
}
