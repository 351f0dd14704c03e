// One run's workbench: its files, its paper, and the places to look. Each is prepared when it is first asked for.

import { lstat } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../../../common/errors.js";
import { isInside, readInputFile } from "../../../common/files.js";
import { digestOf, sha256 } from "../../../common/hash.js";
import { readPaperTexts } from "../../../inputs/papers/index.js";
import { signatureOf } from "../../../inputs/submissions/index.js";
import { documentsOf, figuresOf, gradedIdOf } from "../../../judge/index.js";
import { leavesOf } from "../../../rubrics/index.js";
import {
  type EvidenceList,
  type Grade,
  RUN_FILES,
  readEvidenceList,
  readGraded,
  readRunInputs,
} from "../../../runs/index.js";
import { Refusal } from "../http.js";
import type { PaperView, Place } from "./data.js";
import { filePlaces } from "./file-places.js";
import { type Block, paperPlaces } from "./paper-places.js";
import type { Wording } from "./passages.js";
import { relist } from "./relist.js";
import { type GradedRun, Store } from "./store.js";

const MOST_OPEN = 3;
const AS_IT_IS_NOW = "This run kept no copy of the paper. It is shown as it is now, which may not be as it was then.";

/** Keeps the result, but not a failure, which may pass. */
function once<Result>(make: () => Promise<Result>): () => Promise<Result> {
  let made: Promise<Result> | undefined;
  return () => {
    made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    });
    return made;
  };
}

export class Bench {
  private readonly closing = new AbortController();
  private readonly wordings: Map<string, Wording>;
  private opening: Promise<Store> | undefined;

  constructor(
    private readonly id: string,
    private readonly run: GradedRun & { grade: Grade },
    /** Null if the run has none that belongs to its grade. */
    private readonly list: EvidenceList | null,
  ) {
    this.wordings = new Map(
      leavesOf(run.grade.tree).map(({ node, ancestors }) => {
        const texts = [node, ...ancestors.slice(1).reverse()].map(({ requirements }) => requirements);
        return [node.key, { texts, category: node.task_category }];
      }),
    );
  }

  readonly store = once(() => {
    this.opening = this.list ? Promise.resolve(new Store(this.run, this.list)) : relist(this.run, this.closing.signal);
    return this.opening;
  });

  private readonly texts = once(async (): Promise<Pick<EvidenceList, "documents" | "figures"> & { note?: string }> => {
    const { list, run } = this;
    if (list && (list.documents.length > 0 || run.grade.stamp.mode === "review")) return list;
    try {
      if (!run.inputs) return { documents: [], figures: [], note: "This run does not say where its paper is." };
      const texts = await readPaperTexts({ dir: run.inputs.paper });
      return { documents: documentsOf(texts), figures: await figuresOf(run.inputs.paper, texts), note: AS_IT_IS_NOW };
    } catch (error) {
      return { documents: [], figures: [], note: messageOf(error) };
    }
  });

  private readonly drawn = once(async () => {
    const [{ documents, figures, note }, { drawDocument }] = await Promise.all([this.texts(), import("./paper.js")]);
    const urlOf = (route: string, path: string): string =>
      `/api/workbench/${route}?${new URLSearchParams({ run: this.id, path })}`;
    const figureAt = (paper: string, written: string): string | null => {
      const paths = ["", ".png", ".jpg", ".jpeg"].map((ending) => written + ending);
      // A paper that is reviewed lies in the submission, and so do its pictures.
      const isOwn = paper.startsWith("paper:");
      const known = isOwn ? (this.list?.files.filter(({ kind }) => kind === "image") ?? []) : figures;
      const wanted = isOwn ? paths.map((path) => posix.join(posix.dirname(paper.slice("paper:".length)), path)) : paths;
      const found = known.find(({ path }) => wanted.includes(path));
      return found ? urlOf(isOwn ? "picture" : "figure", found.path) : null;
    };
    const blocks: Block[] = [];
    const drawn = documents.map((document, at) =>
      drawDocument(document, at, blocks, (path) => figureAt(document.name, path)),
    );
    const pdf = figures.find(({ path }) => /\.pdf$/i.test(path) && !documents[0]?.text.includes(path));
    return { view: { documents: drawn, note, pdf: pdf && urlOf("figure", pdf.path) }, placesOf: paperPlaces(blocks) };
  });

  private readonly indexed = once(async () => filePlaces(await this.store()));

  async paper(): Promise<PaperView> {
    return (await this.drawn()).view;
  }

  async figure(path: string): Promise<Buffer> {
    const [figure, dir] = [(await this.texts()).figures.find((each) => each.path === path), this.run.inputs?.paper];
    if (!figure || !dir || !isInside(dir, join(dir, path)))
      throw new Refusal(404, `The paper has no figure "${path}".`);
    const bytes = await readInputFile(join(dir, path)).catch(() => null);
    if (!bytes || sha256(bytes) !== figure.sha256)
      throw new Refusal(410, `${path} has changed or gone since the grade.`);
    return bytes;
  }

  /** The lines of a reviewed paper, which verdicts cite as they do a file. */
  citedDocument(path: string): string | undefined {
    return path.startsWith("paper:") ? this.list?.documents.find(({ name }) => name === path)?.text : undefined;
  }

  async places(key: string, among: "paper" | "files"): Promise<Place[]> {
    const wording = this.wordings.get(key);
    if (!wording) throw new Refusal(404, `This run has no leaf "${key}".`);
    return among === "paper" ? (await this.drawn()).placesOf(wording) : (await this.indexed())(wording);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await (await this.opening?.catch(() => null))?.close();
  }
}

async function signatureAt(path: string): Promise<string | null> {
  const stats = await lstat(path).catch(() => null);
  if (stats?.isSymbolicLink()) throw new Refusal(403, `${path} is a link, which the viewer does not follow.`);
  return stats && signatureOf(stats);
}

interface Open {
  /** What the bench was made from. A label changes the run's version, but not this. */
  identity: string;
  version: string;
  bench: Bench;
}

/** The workbenches of the runs that were looked at last. Each may hold an unpacked archive. */
export class Benches {
  private readonly open = new Map<string, Open>();
  private readonly inTurn = pLimit(1);

  /** One at a time, so that a page's first requests share one bench. */
  of(id: string, place: { path: string; version: string }): Promise<Bench> {
    return this.inTurn(() => this.find(id, place));
  }

  private async find(id: string, { path, version }: { path: string; version: string }): Promise<Bench> {
    const known = this.open.get(id);
    if (known?.version === version) return known.bench;
    const { file, grade } = await readGraded(path);
    if (!grade) throw new Refusal(404, 'Only a run of "judge grade" knows where its paper and its files are.');
    const dir = dirname(file);
    const graded = gradedIdOf(grade.submission.digest, grade.reproduction);
    const stored = await Promise.all(
      [RUN_FILES.evidence, RUN_FILES.inputs].map((name) => signatureAt(join(dir, name))),
    );
    const identity = digestOf([graded, grade.stamp.rubric_hash, stored]);
    let bench = known?.identity === identity ? known.bench : undefined;
    if (!bench) {
      const list = await readEvidenceList(dir);
      bench = new Bench(id, { dir, grade, inputs: await readRunInputs(dir) }, list?.graded === graded ? list : null);
      await known?.bench.close();
    }
    this.open.delete(id);
    this.open.set(id, { identity, version, bench });
    await this.keepOnly(MOST_OPEN);
    return bench;
  }

  close(): Promise<void> {
    return this.inTurn(() => this.keepOnly(0));
  }

  private async keepOnly(keep: number): Promise<void> {
    for (const [id, { bench }] of [...this.open].slice(0, Math.max(0, this.open.size - keep))) {
      this.open.delete(id);
      await bench.close();
    }
  }
}
