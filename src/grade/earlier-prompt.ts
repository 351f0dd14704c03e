import { warn } from "../common/progress.js";
import { promptVersionOf } from "../judge/index.js";
import type { Job } from "./job.js";
import { storedGrade } from "./unfinished.js";

/** Someone who resumes a run expects to pay nothing, so they are told why its verdicts are not reused. */
export async function warnOfEarlierPrompt({ location, forms, options }: Job): Promise<void> {
  const earlier = (await storedGrade(location.run))?.stamp;
  const [before, now] = [earlier?.prompt_version, promptVersionOf(forms)];
  if (!before || before === "none" || earlier?.judge === "none" || now === "none") return;
  if (before.split("+").every((version) => now.split("+").includes(version))) return;
  const message = `${location.run} was judged with prompt ${before}, and this release sends prompt ${now}, so the model is asked again. Its labels and its reproduction are kept.`;
  warn(options, message);
}
