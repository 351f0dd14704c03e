import { lstat, readdir, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { InputError } from "../../common/errors.js";
import { isInside, kindOf, readHead } from "../../common/files.js";
import { digestOf } from "../../common/hash.js";
import { isInUse } from "../../common/lock.js";
import {
  GRADED_FILES,
  isRunFolder,
  RUN_FILES,
  readRunState,
  type SearchedFolder,
  searchFolders,
} from "../../runs/index.js";
import { reportsFolderOf } from "../report/index.js";
import { Refusal } from "./http.js";

/** The id of the run that is itself what was asked to be viewed. */
const ROOT_ID = ".";
const PAGE_HEAD_BYTES = 2048;
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&quot;": '"' };
const READ_FILES = [
  ...GRADED_FILES,
  RUN_FILES.exhibits,
  RUN_FILES.labels,
  RUN_FILES.sample,
  RUN_FILES.audit,
  RUN_FILES.disqualification,
  RUN_FILES.unfinished,
];

export interface RunPlace {
  path: string;
  /** Changes whenever anything that the page shows does. */
  version: string;
  isLive: boolean;
  /** False while its first command has not got that far. */
  hasGrade: boolean;
}

const isRun = (folder: SearchedFolder): boolean => isRunFolder(folder) || folder.files.includes(RUN_FILES.unfinished);

/** Null for a page that we did not write. */
async function titleOfPage(path: string): Promise<string | null> {
  const buffer = await readHead(path, PAGE_HEAD_BYTES);
  const title = /<meta name="generator" content="rubric-judge"\/?>\s*<title>([^<]*)/.exec(buffer.toString())?.[1];
  // Pages of the first release escape by number, and later ones by name.
  const decode = (entity: string, code?: string): string => ENTITIES[entity] ?? String.fromCharCode(Number(code));
  return title?.replace(/&(?:#(\d\d)|amp|lt|quot);/g, decode) ?? null;
}

/** What may be served. A request can only name something that a search has found; it never becomes a path. */
export class ServedFiles {
  runs = new Map<string, string>();
  /** A page is not `isListed` if it is the report of a run that a leaderboard links to. */
  pages = new Map<string, { path: string; title: string; isListed: boolean }>();
  /** Runs that a page links to, and that the search passes over, such as the reviews at an attempt's gates. */
  private readonly linked = new Map<string, string>();

  private constructor(
    readonly root: string,
    private readonly isFile: boolean,
  ) {}

  static async open(path: string): Promise<ServedFiles> {
    const kind = await kindOf(path);
    if (!kind) throw new InputError(`${path}: no such run or folder.`);
    const catalog = new ServedFiles(await realpath(path), kind === "file");
    await catalog.search();
    return catalog;
  }

  get isOneRun(): boolean {
    return this.runs.has(ROOT_ID);
  }

  async search(): Promise<void> {
    if (this.isFile) return void this.runs.set(ROOT_ID, this.root);
    const folders = await searchFolders(this.root);
    const pages: ServedFiles["pages"] = new Map();
    const ofLeaderboards = new Set<string>();
    for (const { path: dir, files } of folders.filter((folder) => !isRun(folder))) {
      for (const path of files.filter((name) => name.endsWith(".html")).map((name) => join(dir, name))) {
        const title = await titleOfPage(path).catch(() => null);
        if (title === null) continue;
        pages.set(this.idOf(path), { path, title, isListed: !ofLeaderboards.has(dir) });
        ofLeaderboards.add(reportsFolderOf(path));
      }
    }
    this.runs = new Map(folders.filter(isRun).map(({ path }) => [this.idOf(path), path]));
    this.pages = pages;
  }

  async run(id: string): Promise<RunPlace> {
    if (!this.runs.has(id) && !this.linked.has(id)) await this.search();
    const path = await this.confirm(this.runs.get(id) ?? this.linked.get(id), id);
    const dir = this.isFile ? dirname(path) : path;
    const names = (await readdir(dir)).filter((name) => READ_FILES.includes(name) || join(dir, name) === path);
    const stats = await Promise.all(names.map((name) => lstat(join(dir, name))));
    const linked = names.find((_, at) => stats[at]?.isSymbolicLink());
    if (linked) throw new Refusal(403, `${basename(dir)}/${linked} is a link, which the viewer does not follow.`);
    // The phase is part of the version, because a command that is killed changes no file.
    const { phase } = await readRunState(dir, null);
    const isLive = phase === "reproducing" || phase === "grading" || (await isInUse(dir));
    const version = digestOf([isLive, phase, stats.map(({ ino, size, mtimeMs }) => [ino, size, mtimeMs])]);
    return { path, isLive, version, hasGrade: this.isFile || names.some((name) => GRADED_FILES.includes(name)) };
  }

  async page(id: string): Promise<string> {
    await this.search();
    return this.confirm(this.pages.get(id)?.path, id);
  }

  /** Where the viewer shows what a page's link to `file` leads to. Null for anything outside the viewed folder. */
  async addressOf(file: string): Promise<string | null> {
    const [dir, id] = [dirname(file), this.idOf(file)];
    if (this.pages.has(id)) return `/page?${new URLSearchParams({ id })}`;
    if (basename(file) !== RUN_FILES.report || !isInside(this.root, dir)) return null;
    const run = this.idOf(dir);
    if (!this.runs.has(run)) {
      if ((await realpath(dir).catch(() => null)) !== dir || !(await kindOf(join(dir, RUN_FILES.grade)))) return null;
      this.linked.set(run, dir);
    }
    return `/?${new URLSearchParams({ run })}`;
  }

  private idOf(path: string): string {
    return relative(this.root, path).replaceAll(sep, "/") || ROOT_ID;
  }

  /** Checks that a path still exists and has not become a link since the search found it. */
  private async confirm(path: string | undefined, id: string): Promise<string> {
    if (path && (await realpath(path).catch(() => null)) === path) return path;
    throw new Refusal(404, `There is no "${id}" among these runs.`);
  }
}
