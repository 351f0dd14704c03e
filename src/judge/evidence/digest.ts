import { stripControls, truncate } from "../../common/text.js";

/** Lines keep their real numbers, so a jump in the numbers shows where some were left out. */
export type NumberedLine = [number: number, text: string];

export interface Digest {
  lines: NumberedLine[];
  /** How many lines the whole file has. */
  total: number;
}

const LINE_LENGTH = 600;
const START_BYTES = 64 * 1024;
/** A series this short is a table or a list of results, and is kept whole. */
const SERIES_HEAD = 2;
const SERIES_WHOLE = 12;
const MAX_SERIES = 4000;
const MAX_ERRORS = 300;
const TRACEBACK_LINES = 16;
const ERROR = /error|exception|traceback|fatal|failed|killed|out of memory|segmentation|not found|no such file|denied/i;
const PROGRESS_BAR = /\d+%\s?\||[█▏▎▍▌▋▊▉━]{3}|\[[=#.\-> ]{10,}\]|\d(?:it\/s|s\/it)/;

const sizeOf = ([number, text]: NumberedLine): number => Buffer.byteLength(text) + String(number).length + 2;

/** What a terminal would be left showing: a progress bar redraws itself after each carriage return. */
export function visibleText(raw: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: most lines have none, and can skip the work
  if (!/[\x00-\x08\x0b-\x1f]/.test(raw)) return raw;
  const drawn = raw.split("\r").filter((part) => part.trim() !== "");
  return stripControls(drawn.filter((part, index) => index === drawn.length - 1 || !PROGRESS_BAR.test(part)).join(" "));
}

/** Lines of one series differ only in their numbers. Neighbours go in one match, since each match has a cost. */
const shapeOf = (text: string): string =>
  text.slice(0, 160).replace(/(?:[-+]?\d[\d.,:e+-]*|[█▏▎▍▌▋▊▉━╸╺=#>.\s-]+)+/g, "");

/** Copied, because a slice of a string keeps the whole chunk that it came from in memory. */
const keep = ([number, text]: NumberedLine): NumberedLine => [
  number,
  Buffer.from(truncate(text, LINE_LENGTH)).toString(),
];

interface Series {
  count: number;
  head: NumberedLine[];
  last: NumberedLine;
  /** The first number on the latest line. When it falls, a new run of the series has begun. */
  step: number;
  /** The last line of each earlier run, and the first of the next. */
  turns: NumberedLine[];
  bar: boolean;
}

/** Sees each line once, and holds a bounded number of them. */
class Collector {
  total = 0;
  readonly start: NumberedLine[] = [];
  readonly series = new Map<string, Series>();
  readonly errors: NumberedLine[] = [];
  startBytes = 0;
  end: NumberedLine[] = [];
  private tracebackLeft = 0;

  add(raw: string): void {
    const line: NumberedLine = [++this.total, visibleText(raw)];
    const text = line[1];
    if (this.startBytes <= START_BYTES) {
      this.startBytes += sizeOf(line);
      this.start.push([line[0], Buffer.from(text).toString()]);
    }
    if (text.trim() === "") return;
    if (this.end.push(line) > 400) this.end = this.end.slice(-200);
    const count = this.addToSeries(line);
    if (text.startsWith("Traceback")) this.tracebackLeft = TRACEBACK_LINES;
    if (count <= SERIES_HEAD && (this.tracebackLeft > 0 || ERROR.test(text))) {
      // The earliest errors hold the cause and the latest the outcome, so those between make room.
      if (this.errors.push(keep(line)) > MAX_ERRORS) this.errors.splice(MAX_ERRORS / 2, 1);
    }
    this.tracebackLeft--;
  }

  private addToSeries(line: NumberedLine): number {
    const shape = shapeOf(line[1]);
    const step = Number(/\d+/.exec(line[1])?.[0] ?? 0);
    const series = this.series.get(shape);
    if (!series) {
      if (this.series.size >= MAX_SERIES) return 1;
      const [first, bar] = [keep(line), PROGRESS_BAR.test(line[1])];
      this.series.set(shape, { count: 1, head: [first], last: first, step, turns: [], bar });
      return 1;
    }
    if (++series.count <= SERIES_WHOLE) series.head.push(keep(line));
    if (step < series.step && step <= 1 && series.turns.length < 200) series.turns.push(keep(series.last), keep(line));
    series.step = step;
    // Copying every line of a long series would be most of the work; a few shared chunks are cheap to hold.
    series.last = series.count < 1000 ? keep(line) : line;
    return series.count;
  }
}

/** Both ends first, working inwards, so that whatever is cut for room is the middle. */
function outsideIn<Item>(items: readonly Item[]): Item[] {
  return items.map((item, index) => items.at(index % 2 === 0 ? index / 2 : -(index + 1) / 2) ?? item);
}

function choose(seen: Collector, maxBytes: number): NumberedLine[] {
  const series = [...seen.series.values()];
  const notBar = ([, text]: NumberedLine): boolean => !PROGRESS_BAR.test(text);
  const [bars, rest] = [series.filter(({ bar }) => bar), series.filter(({ bar }) => !bar)];
  const long = rest.filter(({ count }) => count > SERIES_WHOLE);
  const short = rest.filter(({ count }) => count <= SERIES_WHOLE);
  // In order of need, each with the most of the room that it may take.
  const wishes: [NumberedLine[], number][] = [
    [
      seen.end
        .filter((line, index) => notBar(line) || index === seen.end.length - 1)
        .slice(-60)
        .reverse(),
      0.25,
    ],
    [seen.start.filter(notBar).slice(0, 30), 0.1],
    [outsideIn(seen.errors.filter(notBar)), 0.25],
    [outsideIn(long).flatMap(({ head, last }) => [...head.slice(0, SERIES_HEAD), last]), 0.3],
    [outsideIn(short).flatMap(({ head }) => head), 0.7],
    [outsideIn(long.flatMap(({ turns }) => turns)), 0.5],
    [outsideIn(bars).map(({ last }) => last), 0.1],
  ];
  const chosen = new Map<number, NumberedLine>();
  let room = maxBytes;
  for (const [lines, most] of wishes) {
    const floor = Math.max(0, room - most * maxBytes);
    for (const line of lines.map(keep)) {
      if (chosen.has(line[0])) continue;
      if (room - sizeOf(line) < floor) break;
      chosen.set(line[0], line);
      room -= sizeOf(line);
    }
  }
  return [...chosen.values()].sort(([a], [b]) => a - b);
}

/**
 * Gives a file's lines in at most `maxBytes`. Up to `wholeBytes` they are kept as they are. Beyond that, progress bars
 * and repetition go, and the start, the end, errors and both ends of each series of metric lines stay.
 */
export type Digester = (maxBytes: number, wholeBytes?: number) => Digest;

/** Reads a log or a table of any size once, after which it can be digested to any length. */
export async function digesterOf(
  batches: AsyncIterable<readonly string[]> | Iterable<readonly string[]>,
): Promise<Digester> {
  const seen = new Collector();
  for await (const batch of batches) for (const line of batch) seen.add(line);
  return (maxBytes, wholeBytes = maxBytes) => {
    const whole = seen.startBytes <= Math.min(maxBytes, wholeBytes, START_BYTES);
    return { lines: whole ? seen.start : choose(seen, maxBytes), total: seen.total };
  };
}
