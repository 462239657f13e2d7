import type { Algorithm } from './checksum';
import type { FailureReason } from './net/relay';
import type { Quality, SegmentFault, VideoRefusal } from './jobs/playlist';

/** What a body plainly is, under a name that promises something else. */
export type OtherKind = 'picture' | 'pdf' | 'video' | 'nothing';

/** Why a download waits or is blocked, or a command was refused. The UI has one sentence for each kind. */
export type Problem =
  // The link
  | { kind: 'not-a-link'; text: string }
  | { kind: 'unsupported-scheme'; scheme: string }
  | { kind: 'insecure-link'; host: string }
  // A list of links
  | { kind: 'too-many-links'; limit: number }
  | { kind: 'list-too-large'; limit: number }
  /** A line, a command or an imported file that cannot be used; `detail` gives the cause and the fix. */
  | { kind: 'unusable-entry'; detail: string }
  // The way to the host
  | { kind: 'offline' }
  | { kind: 'host-down'; host: string }
  | { kind: 'connection-cut'; host: string }
  | { kind: 'stalled'; host: string }
  /** The host answers, but a page may not read it: no CORS, or an error page without CORS headers. */
  /** `workedBefore` is said of this link, `othersWork` of its host. */
  | {
      kind: 'unreadable';
      host: string;
      workedBefore?: boolean;
      othersWork?: boolean;
      relay?: 'refused' | 'forbidden';
    }
  | { kind: 'needs-relay'; host: string; reason: 'protocol' | 'headers' | 'rule' }
  /** A page, a list or a redirect named a loopback or private host, and the user did not. */
  | { kind: 'private-address'; host: string }
  /** With `unpaired`, the relay at that origin runs, but wants a key that this browser lacks. */
  | { kind: 'relay-down'; unpaired?: string }
  /** The host is loopback or private, and not named by `--allow-host`. */
  | { kind: 'relay-refused'; host: string }
  /** Only the relay could make this request, and the host's rule says never to use it. */
  | { kind: 'relay-forbidden'; host: string }
  /** A bad certificate, a proxy's refusal, a reply that is not HTTP. */
  | { kind: 'relay-failed'; host: string; reason?: FailureReason }
  // What the host said
  | { kind: 'login-needed'; host: string; origin: string; redirected?: boolean }
  | { kind: 'keys-needed'; bucket: string }
  /** A repository whose terms must be accepted, by the account of a token. */
  | { kind: 'gated'; host: string; origin: string }
  | { kind: 'unseen-repository'; host: string; origin: string }
  | { kind: 'token-refused'; host: string; origin: string }
  /** An object in cold storage, such as S3 Glacier. */
  | { kind: 'archived'; bucket: string }
  | { kind: 'withdrawn'; host: string }
  /** An API's own error, in a successful reply. */
  | { kind: 'host-says'; host: string; text: string }
  /** The file has been downloaded too often, by anyone. */
  | { kind: 'quota-spent'; host: string }
  | { kind: 'no-linked-files' }
  | { kind: 'bad-redirect'; host: string }
  | { kind: 'no-release'; name: string; host: string }
  | { kind: 'no-files'; name: string }
  | { kind: 'forbidden'; host: string }
  /** A 403 while another download from the host was running, which may be its cause. */
  | { kind: 'crowded'; host: string }
  | { kind: 'not-found'; host: string }
  | { kind: 'gone'; host: string }
  | { kind: 'link-expired'; host: string }
  | { kind: 'rate-limited'; host: string }
  | { kind: 'server-error'; host: string; status: number }
  | { kind: 'refused'; host: string; status: number }
  /** A small reply held the text that a host rule marks as an error. */
  | { kind: 'error-page'; host: string; text: string }
  /** Its robots.txt rules a reap out, or is `unreadable` and so might. */
  | { kind: 'robots-forbid'; host: string; unreadable?: boolean }
  /** A reap's run would drop `lost` of the files that the last one `had`. */
  | { kind: 'site-shrunk'; lost: number; had: number; replaced?: boolean }
  | { kind: 'address-limit'; limit: number; of?: 'queries' }
  // What the host sent
  /** A web page (a login, a hotel's portal) came in place of the file. */
  | { kind: 'page-instead'; host: string; page?: 'login' | 'folder' }
  /** A short text came under a name that promises something else. */
  | { kind: 'error-instead'; host: string; text: string }
  | { kind: 'other-kind'; host: string; found: OtherKind | 'emptied' }
  /** Every byte that the server sends is stored, and the file's format shows that its end is missing, or all of it. */
  | { kind: 'no-end'; blank?: boolean }
  /** The server has the stored bytes and more, so the file may still be being written. */
  | { kind: 'growing' }
  /** It lists a video's parts, and is not the video. */
  | { kind: 'playlist'; format: 'hls' | 'dash' }
  /** The end check contradicts the reply that gave the file, so it is made again. */
  | { kind: 'second-look'; host: string }
  /** The browser unpacked a `.gz` file on the way in. */
  | { kind: 'unpacked'; host: string }
  /** A reply that does not fit the request or the stored bytes; it is discarded and asked for again. */
  | { kind: 'odd-reply'; host: string }
  /** `listed` is the size that came with the link, where the very first reply has another. */
  | { kind: 'changed'; evidence: 'length' | 'date' | 'tag' | 'bytes'; listed?: number }
  /** The download is whole, and the server now has another version, or sends something `instead` of it. */
  | { kind: 'newer-version'; instead?: Problem }
  | { kind: 'overrun'; announced: number }
  | { kind: 'endless'; limit: number }
  /** `obstacle` kept a repair from fetching anything. */
  | { kind: 'checksum-mismatch'; algorithm: Algorithm; expected: string; actual: string; obstacle?: Problem }
  /** A replacement link could not be held against the stored bytes. */
  | { kind: 'link-unchecked'; cause: Problem }
  /** A replacement link or a partial file belongs to something else. */
  | { kind: 'other-file'; evidence: 'length' | 'date' | 'tag' | 'bytes' }
  // A video
  | { kind: 'video-choice'; qualities: Quality[] }
  | { kind: 'video-refused'; reason: VideoRefusal; detail?: string }
  | { kind: 'bad-segment'; fault: SegmentFault; number: number; count: number }
  // This device
  /** `needed` is what the download still lacks, where its length is known. */
  | { kind: 'storage-full'; needed?: number }
  | { kind: 'storage-failed'; detail: string }
  /** The download is whole, and the browser did not write it to its download folder. */
  | { kind: 'save-failed'; cause: string }
  | { kind: 'outside-hours' }
  | { kind: 'not-on-wifi' }
  | { kind: 'handler-failed'; handler: string; detail: string }
  | { kind: 'internal'; detail: string };

/** Something else came in place of the file, and the user may take it all the same. */
export const NOT_THE_FILE: readonly Problem['kind'][] = [
  'page-instead',
  'error-instead',
  'other-kind',
  'playlist',
];

/** Carries a problem through code that throws. `retryable` problems are retried; the others need the user. */
export class ProblemError extends Error {
  constructor(
    readonly problem: Problem,
    readonly retryable = false,
    readonly retryAfterMs?: number,
  ) {
    super(problem.kind);
  }
}

export function problemOf(error: unknown): Problem {
  return error instanceof ProblemError ? error.problem : { kind: 'internal', detail: String(error) };
}

/** One function for each kind of problem, so that the compiler asks for a new kind's. */
export type ProblemTable<Value> = {
  [Kind in Problem['kind']]: (problem: Extract<Problem, { kind: Kind }>) => Value;
};
