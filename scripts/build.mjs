// Builds dist/ from nothing, so a deleted source file leaves no stale output.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const read = (path) => readFileSync(path, "utf8");
const licenceOf = (name) => `/*! Includes ${name}.\n${read(`node_modules/${name}/LICENSE`)}*/\n`;
const writeAsset = (name, text) => writeFileSync(`dist/assets/${name}`, text);

/** The pages share pure functions with the library. What those files import for other purposes is shaken out. */
async function bundle(input) {
  const { output } = await build({
    input: `./${input}`,
    write: false,
    tsconfig: "tsconfig.browser.json",
    external: (name, _, isResolved) => !isResolved && !/^(\.|preact|d3-hierarchy)/.test(name),
    treeshake: { moduleSideEffects: false },
    output: { format: "esm", minify: true },
  });
  const [{ code, imports }] = output;
  if (imports.length > 0) throw new Error(`${input} needs ${imports.join(", ")}, which a page cannot load.`);
  if (/<\/script|<!--/i.test(code)) throw new Error(`${input} has text that would end its script element.`);
  return `${licenceOf("preact")}${licenceOf("d3-hierarchy")}(()=>{"use strict";${code}})()`;
}

/**
 * Keeps our own files out of tree-shaking. With it, the bundler moves a file into the chunk of the one feature that uses it,
 * and every command that imports the file's folder then loads that whole feature.
 */
const wholeFiles = {
  name: "whole-files",
  transform: (_, path) => (path.includes("node_modules") ? null : { moduleSideEffects: "no-treeshake" }),
};

/** Packages of many files that most commands load. Those that read a submission's files stay outside, where npm can update them. */
const JOINED_PACKAGES = ["zod", "commander", "openai", "undici"];

/**
 * Node takes twice as long to load hundreds of small files, so the two entries are joined into a few. They share these,
 * so that a plugin which imports the library has the command's own classes. The single files stay for scripts and workers.
 */
function joinEntries() {
  return build({
    input: { "cli/main": "./dist/cli/main.js", index: "./dist/index.js" },
    platform: "node",
    external: (name, _, isResolved) => !isResolved && !name.startsWith(".") && !JOINED_PACKAGES.includes(name),
    plugins: [wholeFiles],
    // Two folders deep, as `packagePath` expects.
    output: { dir: "dist", format: "esm", chunkFileNames: "joined/[name]-[hash].js", comments: false },
  });
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "--noCheck"], { stdio: "inherit" });
await joinEntries();
writeFileSync("dist/joined/LICENSES.txt", JOINED_PACKAGES.map(licenceOf).join(""));
chmodSync("dist/cli/main.js", 0o755);

mkdirSync("dist/assets");
const reportStyles = ["controls", "overview", "leaves", "detail"]
  .map((name) => read(`src/pages/report/styles/${name}.css`))
  .join("");
writeAsset("base.css", read("src/pages/report/styles/base.css"));
writeAsset("report.css", reportStyles);
writeAsset("report.js", await bundle("src/pages/report/browser/main.tsx"));
writeAsset("viewer.css", ["viewer", "workbench"].map((name) => read(`src/pages/view/browser/${name}.css`)).join(""));
writeAsset("viewer.js", await bundle("src/pages/view/browser/main.tsx"));
// One file, where the package would bring 4 MB of fonts and a dependency that refuses Node 20.
writeAsset("katex.cjs", licenceOf("katex") + read("node_modules/katex/dist/katex.min.js"));
// Likewise, where the package would bring 190 languages and their themes.
const highlighter = await build({
  input: "scripts/highlighter.mjs",
  write: false,
  output: { format: "cjs", minify: true },
});
writeAsset("highlight.cjs", licenceOf("highlight.js") + highlighter.output[0].code);
