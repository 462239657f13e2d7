import type { Proof } from '../download';
import type { Problem } from '../problem';

/** Why an address was left out. */
export type SkipReason =
  | 'scope'
  | 'depth'
  | 'robots'
  | 'type'
  | 'size'
  | 'pattern'
  | 'loop'
  | 'queries'
  | 'addresses'
  | 'giant'
  | 'action'
  | 'video';

/**
 * What this run made of an address. `followed` pages were read and not kept, and `listed` files wait to be picked.
 * The last finished run had those that are `gone`, and those that are `unlinked`, which nothing leads to any more.
 * An `unreached` address is only remembered for its copy.
 */
export type AddressOutcome =
  | 'new'
  | 'changed'
  | 'unchanged'
  | 'gone'
  | 'failed'
  | 'skipped'
  | 'moved'
  | 'followed'
  | 'listed'
  | 'unlinked'
  | 'unreached';

/**
 * `part` is something a page needs to be shown; `picked` was chosen by the user from a list; `download` is where a
 * link in the scope redirects to, outside it.
 */
export const ROLES = ['start', 'link', 'part', 'sitemap', 'robots', 'picked', 'download'] as const;
export type Role = (typeof ROLES)[number];

/** What a server said of a file. */
export interface FileFacts {
  size?: number;
  /** Absent where only its address names it. */
  name?: string;
  type?: string;
  charset?: string;
  etag?: string;
  lastModified?: string;
  /** It came without the relay. */
  direct?: boolean;
}

/** One whole version of a file. Its bytes never change, so no other row can change what a reap holds. */
export interface Copy extends FileFacts {
  size: number;
  sha256: string;
  proof?: Proof;
  /** The key of the download that has its bytes. Without one they are stored under its address and hash. */
  download?: string;
  /** The server has vouched for it, and is not asked again in this run. */
  checked?: boolean;
}

/**
 * How a link shows that it may do something: it is `confirmed` with a question first, `named` as an action, or `hinted`
 * at by a longer text, a method or `rel=nofollow`, which links to ordinary pages have too.
 */
export type ActionSign = 'confirmed' | 'named' | 'hinted';

/** How an address was come upon. */
export interface Link {
  url: string;
  /** What a video at this address, or in this frame, is named after. */
  title?: string;
  /** It becomes a video with a row of its own. */
  isPlaylist?: boolean;
  role: Role;
  depth: number;
  /** The page on which it was first found. */
  from?: string;
  /** How many redirects led here. */
  hops?: number;
  /** No page names it, so it is no broken link if it is not there. */
  guessed?: boolean;
  /** All that name it take it for an image, a stylesheet, a script or the like. */
  needsFile?: boolean;
  action?: ActionSign;
}

/** One address that a reap has met. Those without an outcome are its frontier. */
export interface Address extends Link {
  reap: string;
  id: number;
  outcome?: AddressOutcome;
  reason?: SkipReason;
  problem?: Problem;
  movedTo?: string;
  /** It is a web page by its body too: a server may send any script's output with a page's type. */
  isPage?: boolean;
  /** It asks for a password, and offers little else. */
  isLogin?: boolean;
  /** The ids of the addresses that it names. */
  links?: number[];
  /** This run has not reached it, and asks only whether it is still there. */
  orphan?: boolean;
  /** Another address stands for it in the counts. */
  uncounted?: boolean;
  copy?: Copy;
  /** A version that the queue is fetching. */
  fetching?: { download: string; checked?: boolean };
  /** Its SHA-256 as of the last finished run, if that run's export had it. */
  before?: string;
  /** The copy with that hash, once another has taken its place. It is kept until the run has proved sound. */
  replaced?: Copy;
  /** Where it led when a finished run last read it. */
  earlier?: Pick<Address, 'links' | 'movedTo'>;
  /** What the last refresh reported of it, which still stands in a run that only fetches what is missing. */
  reported?: keyof ReapCounts;
}

/** Addresses by outcome. `waiting` is the frontier; `redirected` ones are `moved`, and were files before. */
export type ReapCounts = Partial<Record<AddressOutcome | 'waiting' | 'redirected', number>>;

export const MAX_HOPS = 10;

/** This run has found that the site has its copy. */
export function isCurrent({ outcome }: Address): boolean {
  return outcome === 'new' || outcome === 'changed' || outcome === 'unchanged';
}

/** What an export holds: the current files, and the earlier ones that are gone, failing or not yet asked for. */
export function isExported(address: Address): address is Address & { copy: Copy } {
  const { copy, before, reason, outcome = 'unreached' } = address;
  const isKept =
    before !== undefined && (['gone', 'failed', 'unreached'].includes(outcome) || isPastLimit(reason));
  return copy !== undefined && (isKept || isCurrent(address));
}

/** It was wanted, and left out only because a limit had been reached. */
export function isPastLimit(reason: SkipReason | undefined): reason is 'addresses' | 'queries' {
  return reason === 'addresses' || reason === 'queries';
}

/** Every version of it that is held. */
export function copiesOf(address: Address | undefined): Copy[] {
  return [address?.copy, address?.replaced].filter((copy) => copy !== undefined);
}

export function isMissing({ kind }: Problem): boolean {
  return kind === 'not-found' || kind === 'gone';
}

export function outcomeOfFailure({ before }: Address, problem: Problem): AddressOutcome {
  return before && isMissing(problem) ? 'gone' : 'failed';
}

/** Where an address stands in the counts and the report, if anywhere. */
export function countedAs(address: Address): keyof ReapCounts | undefined {
  const { outcome = 'waiting', problem, before, guessed, uncounted, reported } = address;
  if (outcome === 'unreached' && reported === 'unlinked') return reported;
  const isWrongGuess = guessed && !before && (problem ? isAbsent(problem) : outcome === 'skipped');
  if (uncounted || isWrongGuess || outcome === 'unreached') return undefined;
  return outcome === 'moved' && (before || reported === 'redirected') ? 'redirected' : outcome;
}

/** Servers have several ways to say that they have no such file. */
function isAbsent(problem: Problem): boolean {
  return isMissing(problem) || ['forbidden', 'page-instead', 'unreadable'].includes(problem.kind);
}

/** Where an address's redirects end. */
export function finalUrlOf(url: string, addressAt: (url: string) => Address | undefined): string {
  for (let hops = 0, next; hops < MAX_HOPS && (next = addressAt(url)?.movedTo); hops++) url = next;
  return url;
}
