// What a terminal says of a failure: its cause, and the flag or the step that answers it.
import { mistypedToShare, textToShare } from '../../../formats/links/link-secrets';
import type { FolderFailure } from '../../../storage/folder';
import { relayFailureOf } from '../../../text/relay-failures';
import { formatCount, formatSize } from '../../../text/units';
import { causeOf } from '../../../text/causes';
import type { Failure, FileResult } from '../download/types';

export type Verb = 'get' | 'reap';

type Table = { [Kind in Failure['kind']]?: string | ((failure: Extract<Failure, { kind: Kind }>) => string) };

const AGAIN = 'Run the same command again later.';
const LOGIN = 'Give a login in ~/.netrc, a header with -H, or cookies with --load-cookies.';
const CHECK_LINK = 'Check the link.';
const ACCEPT = 'Check the link. To take it as it is, add --accept.';
const START_OVER = 'To discard the kept bytes and fetch it anew, add --start-over.';
const ROOM = 'Make room on the disk, and run the same command again.';

/** Where the shared sentence speaks of a browser, or of something that only the app shows. */
const CAUSES: Table = {
  'not-a-link': (failure) => causeOf({ ...failure, text: mistypedToShare(failure.text) }),
  'relay-refused': ({ host }) => causeOf({ kind: 'private-address', host }),
  'relay-failed': ({ host, reason }) =>
    reason
      ? relayFailureOf(host, reason).cause.replace(', which the relay refuses', '')
      : `The request to ${host} failed.`,
  'error-instead': ({ host }) => `${host} sent a short message in place of the file.`,
  'address-limit': ({ limit, of }) =>
    `The reap stopped at ${formatCount(limit)} ${of ? 'queries of one page' : 'addresses'}, and the site has more.`,
};

const FOLDER_STEPS: Partial<Record<FolderFailure['failure'], string>> = {
  'disk-full': ROOM,
  'other-kind': 'Move what has that name, or choose another folder with --dir.',
  'refused-name': 'Choose another name with --out.',
  'path-too-long': 'Choose a shorter --dir or --out.',
};

const STEPS: Table = {
  'in-the-way':
    'To replace it, add --overwrite; to keep both, choose another --out or --dir. If it is a partial file from wget or curl, add --continue.',
  'none-picked': 'To see them, run it with --list and no patterns.',
  'other-run': 'Stop the other run, or wait for it.',
  folder: ({ failure }) =>
    FOLDER_STEPS[failure] ?? 'Check that you may write there, or choose another --dir.',
  'storage-full': ROOM,
  'storage-failed': 'Check the disk and its largest file size, and run the same command again.',
  'not-a-link': 'Correct it. A file of links goes after -i.',
  'unsupported-scheme': 'Give an http, https, ftp, ftps, s3 or hf link.',
  'unusable-entry': '',
  'too-many-links': 'Split the list.',
  'list-too-large': 'Split the list.',
  'private-address': ({ host }) => `If you trust it, add --allow-host ${host}.`,
  'relay-refused': ({ host }) => `If you trust it, add --allow-host ${host}.`,
  'relay-failed': ({ host, reason }) =>
    reason === 'placeholder-address'
      ? `Name that proxy in HTTPS_PROXY, or add --allow-host ${host}.`
      : relayFailureOf(host, reason).next.replace('restart KeepBytes', 'run it again'),
  'host-down': 'Check the link and the network, and run the same command again.',
  'login-needed': ({ origin = '' }) =>
    /^http:|:\d+$/.test(origin)
      ? `${LOGIN} A login from ~/.netrc goes to ${origin} only if a link that you give begins so.`
      : LOGIN,
  forbidden: LOGIN,
  'keys-needed': 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
  gated: 'Accept its terms on its page, and set HF_TOKEN to that account’s token.',
  'unseen-repository': 'Check its name. If it is private, set HF_TOKEN.',
  'token-refused': 'Set HF_TOKEN, or GH_TOKEN for GitHub, to a valid token.',
  archived: 'Ask its owner to restore it.',
  withdrawn: 'Look for another copy.',
  gone: 'Look for another copy.',
  crowded: 'Run the same command again with -x 1.',
  'no-linked-files': CHECK_LINK,
  'bad-redirect': `${CHECK_LINK} It may need the cookies of a login: --load-cookies.`,
  'no-release': CHECK_LINK,
  'no-files': 'Check the link, --include and --exclude.',
  'not-found': CHECK_LINK,
  refused: CHECK_LINK,
  'link-expired': 'Run the same command with a fresh link.',
  'robots-forbid': 'If you may take it all the same, add --no-robots.',
  'site-shrunk': 'Nothing was changed. If the site has really shrunk, add --accept.',
  'address-limit': ({ of }) =>
    `Raise ${of ? '--max-queries' : '--max-addresses'}, or narrow it with --exclude.`,
  'page-instead': ({ page }) =>
    page === 'login'
      ? LOGIN
      : 'To take the files that it links to, add --include PATTERN; for a course’s videos, --videos; for the page itself, --accept.',
  'error-instead': ACCEPT,
  'other-kind': ACCEPT,
  playlist: ACCEPT,
  'no-end': ACCEPT,
  overrun: 'To take all that it sends, add --accept.',
  endless: 'To let it go on, add --accept.',
  growing: 'Run the same command again once it is whole.',
  changed: START_OVER,
  'newer-version': START_OVER,
  'other-file': START_OVER,
  'checksum-mismatch': ({ actual }) => `Check the checksum: the file’s is ${actual}. ${START_OVER}`,
  'video-choice': 'Give the link of one quality’s playlist.',
  'bad-segment': 'Run the same command again later. To save the video with its gaps, add --accept.',
  'video-refused': 'Look for another copy.',
  internal: 'Run the same command again, and report it if it stays.',
};

/** A reap has other flags, and a page that it could not read is usually the site's fault. */
const REAP_STEPS: Table = {
  'in-the-way': 'To replace it, add --overwrite.',
  ...Object.fromEntries(
    [
      'not-found',
      'gone',
      'page-instead',
      'error-instead',
      'other-kind',
      'no-end',
      'overrun',
      'endless',
      'playlist',
    ].map((kind) => [kind, 'Check the link. To pass over it, add --exclude PATTERN.']),
  ),
  changed: AGAIN,
  'newer-version': AGAIN,
  'checksum-mismatch': AGAIN,
};

function lookUp(table: Table, failure: Failure | undefined): string | undefined {
  const words = failure && table[failure.kind];
  return typeof words === 'function' ? words(failure as never) : words;
}

export function explain(
  { failure, cause = '', gaveUp, kept }: FileResult,
  verb: Verb,
): { cause: string; next: string } {
  const step = (verb === 'reap' ? lookUp(REAP_STEPS, failure) : undefined) ?? lookUp(STEPS, failure) ?? AGAIN;
  const next = [
    kept && `Kept so far: ${formatSize(kept)}.`,
    step,
    gaveUp && 'To wait longer, raise --give-up-after.',
  ];
  return { cause: textToShare(lookUp(CAUSES, failure) ?? cause), next: next.filter(Boolean).join(' ') };
}

/** Control codes, line breaks, and the marks that turn the direction of text. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

/** Servers and lists choose names and messages. The escapes are JSON's, so a line of JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
