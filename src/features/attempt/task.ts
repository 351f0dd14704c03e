import { cp, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { badOption, InputError } from "../../common/errors.js";
import { kindOf } from "../../common/files.js";
import {
  findDocument,
  hiddenParts,
  hintFileOf,
  type Paper,
  readBlockedAddresses,
  readDocument,
  starterOf,
} from "../../inputs/papers/index.js";
import { copySnapshot, scanFolder } from "../../inputs/submissions/index.js";

export const HINT = "hint.md";
const BLACKLIST = "blacklist.txt";
export const INSTRUCTIONS = "instructions.md";

/** All that is copied from a paper's folder, besides its text. What is not listed stays hidden. */
const SHOWN = ["paper.pdf", "assets", "addendum.md"];

/** The files of the task's folder, by name. The paper is always given as text too, whatever it is stored as. */
export interface Materials {
  document: { name: string; text: string };
  copied: string[];
  blocked: string[];
}

export async function gatherMaterials(paper: Paper, hint: string | undefined): Promise<Materials> {
  const { dir } = paper;
  const document = await findDocument(dir);
  if (!document) throw new InputError(`${dir} has nothing for an agent to read. Add paper.md, paper.pdf or task.md.`);
  const hintFile = hintFileOf(paper);
  if (hint && !(await kindOf(hintFile))) throw badOption`${dir} has no ${relative(dir, hintFile)}. Leave out {hint}.`;
  const hidden = await hiddenParts(paper);
  const present = (await readdir(dir)).filter((name) => !hidden.includes(join(dir, name)));
  // The audit holds the agent to the starter's lists too.
  const lists = [dir, (await starterOf(paper))?.dir ?? dir];
  const blocked = [...new Set((await Promise.all(lists.map(readBlockedAddresses))).flat())];
  return {
    document: {
      name: document.endsWith(".md") ? basename(document) : "paper.txt",
      text: await readDocument(document),
    },
    copied: [
      ...SHOWN.filter((name) => present.includes(name)),
      ...(blocked.length > 0 ? [BLACKLIST] : []),
      ...(hint === "given" ? [HINT] : []),
    ],
    blocked,
  };
}

export async function writeTask(paper: Paper, { document, copied, blocked }: Materials, to: string): Promise<void> {
  await rm(to, { recursive: true, force: true });
  await mkdir(to);
  await writeFile(join(to, document.name), document.text);
  for (const name of copied) {
    const from = name === HINT ? hintFileOf(paper) : join(paper.dir, name);
    if (name === BLACKLIST) await writeFile(join(to, name), `${blocked.join("\n")}\n`);
    else if ((await kindOf(from)) === "folder") await copySnapshot(await scanFolder(from), join(to, name));
    else await cp(from, join(to, name), { dereference: true });
  }
}
