export { type AuditOptions, type AuditResult, audit } from "./audit.js";
export { entryForbidding } from "./blacklist/forbid.js";
export { type Banned, readBlacklist } from "./blacklist/list.js";
export { type AuditsOptions, type AuditsResult, auditRuns, holdsRuns } from "./many.js";
export { auditRun, disqualify, type RunAuditResult, reinstate } from "./run.js";
export { checkAuditInputs } from "./subject.js";
export { auditConfigSchema } from "./task.js";
