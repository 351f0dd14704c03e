import { escapeRegExp } from "../../../common/text.js";
import { readBlockedAddresses } from "../../../inputs/papers/index.js";

/** One blacklisted address, in all its spellings. */
export interface Banned {
  entry: string;
  pattern: RegExp;
  /** Plain text, in small letters, that every match contains. */
  clue: string;
  /** Set for a repository, whose pattern is its owner and name under any host. */
  host?: string;
  /** Set for a wildcard, which could otherwise match any word. */
  onlyInAddress?: boolean;
}

/** A slash may be escaped for JSON, or encoded inside another address. */
const SLASH = String.raw`(?:\\?/|%2F)`;
const NAME_ENDS = String.raw`(?![\w-]|\.(?!(?:git|pdf|html|zip|tar)\b)\w)`;
const REPOSITORY =
  /^(?:git@)?(github|gitlab|bitbucket|codeberg|gitee)\.(?:com|org)[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?(?:\/tree\/(?:main|master))?$/i;

const literal = (text: string): string => escapeRegExp(text).replaceAll("/", SLASH);

/** Matches `text` whole, where `before` precedes it. Looking back only after a match is far quicker. */
const whole = (before: string, text: string): string => `${literal(text)}(?<=${before}${literal(text)})${NAME_ENDS}`;

/** The longest piece of an address that no spelling changes. A host is the last resort, since many addresses share it. */
function clueIn(address: string): string {
  const pieces = address.split(/[/*]/).filter(Boolean);
  const isHost = (piece: string): number => Number(/\.(?:com|org|net|io|co)$/i.test(piece));
  return pieces.toSorted((a, b) => isHost(a) - isHost(b) || b.length - a.length)[0] ?? "";
}

function spellingsOf(address: string): [source: string, clue: string] {
  const arxiv = /^arxiv\.org\/\w+\/(\d{4}\.\d{4,5})/i.exec(address)?.[1];
  if (arxiv) return [String.raw`arxiv\.org${SLASH}[\w-]{1,12}${SLASH}${literal(arxiv)}(?!\d)`, arxiv];
  const forum = /^openreview\.net\/\w+\?id=([\w-]+)/i.exec(address)?.[1];
  if (forum) return [String.raw`openreview\.net${SLASH}\w{1,12}\?id=${forum}(?![\w-])`, forum];
  const page = address.replace(/\?utm_.*/, "");
  return [whole(String.raw`(?<![\w-])`, page), clueIn(page)];
}

function parseBanned(entry: string): Banned | null {
  const address = entry.replace(/^[a-z+]+:\/\/|#.*$/gi, "").replace(/^www\.|\/+$/gi, "");
  if (!/\w/.test(address)) return null;
  const banned = (source: string, clue: string): Banned => ({
    entry,
    pattern: new RegExp(source, "gi"),
    clue: clue.toLowerCase(),
  });
  if (address.includes("*")) {
    const source = address.split("*").filter(Boolean).map(literal).join(String.raw`[^\s"'<>]{0,120}?`);
    return { ...banned(source, clueIn(address)), onlyInAddress: true };
  }
  const [, host, name] = REPOSITORY.exec(address.replace(/\?.*/, "")) ?? [];
  if (!host || !name) return banned(...spellingsOf(address));
  const source = whole(String.raw`(?:^|[^\w.-]|%2F)`, name);
  return { ...banned(source, clueIn(name)), host: host.toLowerCase() };
}

/** Gives the entries that a text may hold. It takes one pass, however long the list is. */
export function sieveFor(blacklist: readonly Banned[]): (text: string) => Banned[] {
  const clues = blacklist.map(({ clue }) => clue).sort((a, b) => b.length - a.length);
  const anyClue = new RegExp(clues.map(escapeRegExp).join("|"), "gi");
  return (text) => {
    const seen = new Set<string>();
    for (let match = anyClue.exec(text); match; match = anyClue.exec(text)) {
      seen.add(match[0].toLowerCase());
      // Clues may overlap, or start with one another.
      anyClue.lastIndex = match.index + 1;
    }
    return seen.size === 0 ? [] : blacklist.filter(({ clue }) => [...seen].some((found) => found.startsWith(clue)));
  };
}

/** From blacklist.txt and blocked_urls.yaml in these folders. A submission's own copy is never read. */
export async function readBlacklist(dirs: readonly string[]): Promise<Banned[]> {
  const entries = new Set((await Promise.all(dirs.map(readBlockedAddresses))).flat());
  return [...entries].flatMap((entry) => parseBanned(entry) ?? []);
}
