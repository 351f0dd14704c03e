import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { sha256, sha256OfFile } from "../../common/hash.js";
import { readLines } from "../../common/lines.js";
import { decodeText } from "../../common/text.js";
import { ChangedError, signatureOf } from "../../inputs/submissions/index.js";
import type { Carried } from "../../reproduce/index.js";
import { withoutKept } from "./carried.js";
import type { FileKind } from "./classify.js";
import { HEAD_BYTES } from "./classify.js";
import { type Digest, type Digester, digesterOf, type NumberedLine, visibleText } from "./digest.js";
import { notebookLines } from "./notebook.js";
import type { Shape } from "./shape.js";

/** Where a file's content came from. `reference` is further reading that the paper's folder supplies. */
export type Origin = "committed" | "produced" | "rewritten" | "log" | "reference";

/** Larger files are only ever streamed. Notebooks are mostly embedded images, so they get more room. */
const WHOLE_BYTES = 2 * 2 ** 20;
const NOTEBOOK_BYTES = 64 * 2 ** 20;
const STREAMED_LINE_LENGTH = 4000;

export function readHead(location: string): Buffer {
  const descriptor = openSync(location, "r");
  try {
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

function signatureAt(location: string): string {
  const stats = statSync(location, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new ChangedError(location);
  return signatureOf(stats);
}

function refuseRewritten(location: string, signature: string): void {
  if (signatureAt(location) !== signature) throw new ChangedError(location);
}

export interface FileFacts {
  /** The name that the model sees and cites. */
  path: string;
  size: number;
  sha256: string;
  kind: FileKind;
  /** Set when the text starts as data does. */
  shape?: Shape;
  origin: Origin;
  /** The parts of an output that were submitted. */
  carried?: Carried;
}

/** One file as evidence: its text, with secrets masked, read only when it is needed, and only while it is what was hashed. */
export class EvidenceFile {
  /** Lines of a streamed file that have been shown. The model can quote no others. */
  private readonly shown = new Map<number, string>();
  private digester: Promise<Digester> | undefined;

  constructor(
    readonly facts: FileFacts,
    private readonly content: { location: string } | { text: string; encoding?: "base64" },
    private readonly mask: (text: string) => string,
    /** The file's signature when it was last found to hold what was hashed. */
    private confirmed?: string,
  ) {}

  get isText(): boolean {
    return !["image", "binary", "lfs"].includes(this.facts.kind);
  }

  get isStreamed(): boolean {
    return this.facts.size > (this.facts.kind === "notebook" ? NOTEBOOK_BYTES : WHOLE_BYTES);
  }

  bytes(): Buffer {
    if ("text" in this.content) return Buffer.from(this.content.text, this.content.encoding);
    const { location } = this.content;
    const signature = signatureAt(location);
    const bytes = readFileSync(location);
    const isKnown = signature === this.confirmed && signatureAt(location) === signature;
    if (!isKnown && sha256(bytes) !== this.facts.sha256) throw new ChangedError(location);
    this.confirmed = signature;
    return bytes;
  }

  /** Every line. Not for a streamed file. */
  lines(): string[] {
    const { kind, origin } = this.facts;
    const text = this.mask(decodeText(this.bytes()));
    const cells = kind === "notebook" ? notebookLines(text, origin !== "committed") : null;
    if (cells) return cells;
    const lines = withoutKept(text === "" ? [] : text.replace(/\n$/, "").split("\n"), this.facts.carried);
    return kind === "log" ? lines.map(visibleText) : lines;
  }

  /** Every line, or of a streamed file those in its first few kilobytes. */
  start(): NumberedLine[] {
    if (!this.isStreamed || "text" in this.content) return this.quotable();
    // A secret that is cut in two would not be masked, so the end of the head is never shown.
    const lines = this.mask(decodeText(readHead(this.content.location))).split("\n");
    const kept = lines.length > 1 ? lines.slice(0, -1) : lines.map((line) => line.slice(0, line.length / 4));
    return this.remember(kept.map((text, index) => [index + 1, text]));
  }

  /** Every line, in batches, whatever the size. */
  async *batches(): AsyncIterable<readonly string[]> {
    if (!this.isStreamed || "text" in this.content) yield this.lines();
    else yield* this.stream(this.content.location);
  }

  private async *stream(location: string): AsyncIterable<readonly string[]> {
    const signature = signatureAt(location);
    if (signature !== this.confirmed && (await sha256OfFile(location)) !== this.facts.sha256)
      throw new ChangedError(location);
    this.confirmed = signature;
    try {
      let seen = 0;
      for await (const batch of readLines(location, STREAMED_LINE_LENGTH)) {
        yield withoutKept(batch.map(this.mask), this.facts.carried, seen);
        seen += batch.length;
      }
    } finally {
      refuseRewritten(location, signature);
    }
  }

  /** The lines that `wanted` accepts, up to `limit` of them, reading no further than line `last`. */
  async find(
    wanted: (text: string, number: number) => boolean,
    limit: number,
    last = Infinity,
  ): Promise<NumberedLine[]> {
    const found: NumberedLine[] = [];
    let number = 0;
    for await (const batch of this.batches()) {
      for (const text of batch) {
        if (wanted(text, ++number)) found.push([number, this.isStreamed ? visibleText(text) : text]);
        if (found.length >= limit || number >= last) return this.remember(found);
      }
    }
    return this.remember(found);
  }

  async digest(maxBytes: number, wholeBytes?: number): Promise<Digest> {
    this.digester ??= digesterOf(this.batches());
    const digest = (await this.digester)(maxBytes, wholeBytes);
    this.remember(digest.lines);
    return digest;
  }

  /** The lines that a quote may come from, in order. */
  quotable(): NumberedLine[] {
    if (this.isStreamed) return [...this.shown].sort(([a], [b]) => a - b);
    return this.lines().map((text, index) => [index + 1, text]);
  }

  private remember(lines: NumberedLine[]): NumberedLine[] {
    if (this.isStreamed) for (const [number, text] of lines) this.shown.set(number, text);
    return lines;
  }
}
