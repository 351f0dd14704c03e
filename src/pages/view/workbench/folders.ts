import { byName, getOrInsert, groupBy } from "../../../common/collections.js";
import { isReadme } from "../../../inputs/submissions/index.js";
import type { ListedFile } from "../../../runs/index.js";
import type { Contents, FolderListing, Shelf } from "./data.js";
import { entryOf, shelfOf } from "./store.js";

const AT_A_GLANCE = 24;
const SMALL_TABLE_BYTES = 4000;

const shelved = new WeakMap<readonly ListedFile[], Map<Shelf, ListedFile[]>>();

export const onShelf = (files: readonly ListedFile[], shelf: Shelf): ListedFile[] =>
  getOrInsert(shelved, files, () => groupBy(files, shelfOf)).get(shelf) ?? [];

export function contentsOf(all: readonly ListedFile[]): Contents {
  const [files, log, outputs] = [onShelf(all, "files"), onShelf(all, "log"), onShelf(all, "outputs")];
  const top = files.filter(({ path }) => !path.includes("/"));
  const start = top.find(({ path }) => path === "reproduce.sh") ?? top.find(({ path }) => isReadme(path)) ?? files[0];
  const glance = outputs
    .map(entryOf)
    .filter(({ form, size }) => form === "picture" || (form === "table" && size <= SMALL_TABLE_BYTES));
  return {
    counts: { files: files.length, log: log.length, outputs: outputs.length },
    first: {
      files: start?.path,
      log: log[0]?.path,
      outputs: glance.length > 1 ? undefined : (glance[0] ?? outputs[0])?.path,
    },
    glance: glance.slice(0, AT_A_GLANCE),
  };
}

/** The longest folder that holds both `folder` and `path`. */
function sharedFolder(folder: string, path: string): string {
  return path.startsWith(folder) ? folder : sharedFolder(folder.replace(/[^/]*\/$/, ""), path);
}

/** The first `most` entries of `folder`, which is empty or ends with a slash. It goes through the files once. */
export function listFolder(files: readonly ListedFile[], folder: string, most: number): FolderListing {
  const own: ListedFile[] = [];
  // A folder that holds only a folder is not worth a click, so each stands for the longest that holds all its files.
  const below = new Map<string, FolderListing["folders"][number]>();
  let last: FolderListing["folders"][number] | undefined;
  for (const file of files) {
    const { path } = file;
    // Neighbours in the list mostly share their folder.
    if (last && path.startsWith(last.path)) last.count++;
    else if (path.startsWith(folder)) {
      const name = path.slice(folder.length, path.indexOf("/", folder.length) + 1);
      if (name === "") own.push(file);
      else {
        last = below.get(name) ?? { path: path.slice(0, path.lastIndexOf("/") + 1), count: 0 };
        last.path = sharedFolder(last.path, path);
        last.count++;
        below.set(name, last);
      }
    }
  }
  own.sort((a, b) => byName(a.path, b.path));
  const folders = [...below].sort(([a], [b]) => byName(a, b)).map(([, entry]) => entry);
  return {
    folders: folders.slice(0, most),
    files: own.slice(0, most).map(entryOf),
    more: Math.max(0, folders.length - most) + Math.max(0, own.length - most),
  };
}
