import type { Problem } from '../../model/problem';
import { allowHostFlag, relayCommand } from '../hosts/relay-command';
import { relayFailureText } from '../../text/relay-failures';
import { algorithmName } from './status';
import { formatCount, formatSize } from '../../text/units';
import { faultText, refusalText } from './video';

/** What the user can do about a problem. `list/steps.ts` gives each its button. */
export type Step =
  | 'replace-link'
  | 'start-over'
  | 'compare'
  | 'repair'
  | 'accept'
  | 'save-page'
  | 'keep-going'
  | 'keep-stored'
  | 'save-anyway'
  | 'open-link'
  | 'pick-files'
  | 'browser-download'
  | 'start-now'
  | 'settings'
  | 'reload';

export interface Explanation {
  /** What the user can do at once, where that matters more than the cause. */
  lead?: string;
  /** The cause, then the next step. */
  text: string;
  /** To be copied or compared, so set apart from the sentence. */
  code?: string;
  /** Shown after the buttons, with the code and the form, which need a computer. */
  onComputer?: string;
  /** Besides Resume, which a download that waits or is blocked has anyway. */
  steps?: Step[];
  /** Trying again cannot help, so Resume is left out. */
  final?: boolean;
  /** Shown in place, by `hosts/Remedy.svelte`. */
  form?: 'login' | 's3-keys' | 'relay';
}

type Table = { [Kind in Problem['kind']]: (problem: Extract<Problem, { kind: Kind }>) => Explanation };

const EVIDENCE = {
  length: 'its size differs',
  date: 'its date differs',
  tag: 'its version tag differs',
  bytes: 'its bytes differ',
};

const RELAY_REASON = {
  protocol: 'speaks a protocol that browsers lack',
  headers: 'needs request headers that a web page may not send',
  rule: 'has a host rule that says to use the relay',
};

const BY_BROWSER = 'Your browser can download such a file by itself, without KeepBytes’ resuming and checks.';
const FULL_SUPPORT = 'Install the KeepBytes browser extension, or run the relay:';

const TABLE: Table = {
  'not-a-link': ({ text }) => ({
    text: `“${text.length > 80 ? `${text.slice(0, 80)}…` : text}” is not a link. Paste a full address, such as https://example.org/file.zip.`,
  }),
  'unsupported-scheme': ({ scheme }) => ({
    text: `Links that start with “${scheme.replace(/:?$/, ':')}” are not supported. Look for an http or https link to the same file.`,
    steps: ['replace-link'],
  }),
  'insecure-link': ({ host }) => ({
    lead: BY_BROWSER,
    text: `The link to ${host} is plain http, which an https page may not read. Its https link may work.`,
    onComputer: FULL_SUPPORT,
    code: relayCommand(host),
    form: 'relay',
    steps: ['browser-download', 'replace-link'],
  }),
  'too-many-links': ({ limit }) => ({
    text: `That is more than ${formatCount(limit)} links, the most for one go. Split the list, or narrow the range.`,
  }),
  'list-too-large': ({ limit }) => ({
    text: `That is more than ${formatSize(limit)}, the most for a list of links. Check that it is one, or split it.`,
  }),
  'unusable-entry': ({ detail }) => ({ text: detail }),
  offline: () => ({ text: 'This device is offline. The download carries on when the network returns.' }),
  'host-down': ({ host }) => ({
    text: `${host} cannot be reached: it is down, or the address is wrong. KeepBytes keeps trying.`,
    steps: ['replace-link'],
  }),
  'connection-cut': ({ host }) => ({
    text: `The connection to ${host} was cut. What arrived is kept, and KeepBytes keeps trying.`,
  }),
  stalled: ({ host }) => ({ text: `${host} stopped sending. KeepBytes is connecting again.` }),
  unreadable: ({ host, workedBefore, othersWork, relay }) => {
    if (workedBefore)
      return {
        text: `${host} now answers with something that a web page may not read, most likely an error such as 404. If the link is wrong or has expired, replace it.`,
        steps: ['replace-link', 'open-link'],
      };
    const cause = othersWork
      ? `${host} lets web pages read other links, but not this one. That often hides an error such as 404 (not found), so check that the link works.`
      : `${host} answers, but does not let web pages read this link (no CORS). An error such as 404 (not found) can look the same, so check that the link works.`;
    const steps: Step[] = ['open-link', 'replace-link'];
    if (relay === 'forbidden')
      return {
        text: `${cause} Then allow the relay in your rule for this host.`,
        steps: [...steps, 'settings'],
      };
    if (relay === 'refused')
      return {
        text: `${cause} The relay could read it, but refuses private and local addresses. If you trust this one, restart KeepBytes with:`,
        code: allowHostFlag(host),
        steps,
      };
    return {
      lead: BY_BROWSER,
      text: cause,
      onComputer: FULL_SUPPORT,
      code: relayCommand(host),
      form: 'relay',
      steps: ['browser-download', 'replace-link'],
    };
  },
  'needs-relay': ({ host, reason }) => ({
    text: `${host} ${RELAY_REASON[reason]}. Run the relay on this computer:`,
    code: relayCommand(host),
    form: 'relay',
  }),
  'private-address': ({ host }) => ({
    text: `${host} is on this computer or your own network, and it was a page, a list or a redirect that named it, not you. If you trust it, give it a host rule and resume.`,
    steps: ['settings', 'replace-link'],
  }),
  'relay-down': () => ({
    text: 'The relay has stopped. Start KeepBytes on this computer again, and the download carries on.',
  }),
  'relay-refused': ({ host }) => ({
    text: `The relay refuses ${host}, which is a private or local address. If you trust it, restart KeepBytes with this flag, then try again:`,
    code: allowHostFlag(host),
  }),
  'relay-forbidden': ({ host }) => ({
    text: `Only the relay can make this request to ${host}, and your rule for that host says never to use it. Change the rule.`,
    steps: ['settings'],
  }),
  'relay-failed': ({ host, reason }) => ({
    text: relayFailureText(host, reason),
    code: reason === 'placeholder-address' ? '--allow-placeholder-dns' : undefined,
    steps: ['open-link', 'replace-link'],
  }),
  'login-needed': ({ host, redirected }) => ({
    text: `${host} ${redirected ? 'redirects to a login page' : 'asks for a login (401)'}. Sign in, and KeepBytes carries on.${redirected ? '' : ' If the link has expired, get a fresh one.'}`,
    form: 'login',
    steps: redirected ? [] : ['replace-link'],
  }),
  'keys-needed': ({ bucket }) => ({
    text: `The bucket ${bucket} needs access keys, or did not accept the ones given. Enter them here.`,
    form: 's3-keys',
  }),
  gated: ({ host }) => ({
    text: `This repository is gated. Accept its terms on ${host}, then give an access token of that account.`,
    form: 'login',
  }),
  'unseen-repository': ({ host }) => ({
    text: `This repository does not exist on ${host}, or is private. Check the link, or give an access token.`,
    form: 'login',
  }),
  'token-refused': ({ host }) => ({
    text: `${host} does not accept your access token: it was revoked, has expired or is mistyped. Give a new one. For a public repository, you can also delete it in Settings.`,
    form: 'login',
    steps: ['settings'],
  }),
  archived: ({ bucket }) => ({
    text: `This object in ${bucket} is archived in cold storage, where nobody can read it. Its owner has to restore it first, which takes hours. Then resume.`,
  }),
  withdrawn: ({ host }) => ({
    text: `This item exists, but ${host} has withdrawn it from public access (it is “dark”). Look for a copy elsewhere.`,
  }),
  'host-says': ({ host, text }) => ({
    text: `${host} could not list this item just now. It says: “${text}”. Try again later.`,
  }),
  'quota-spent': ({ host }) => ({
    text: `This file’s download quota on ${host} is spent, because too many people have fetched it. That can last 24 hours. KeepBytes waits, and tries again by itself.`,
    steps: ['open-link', 'replace-link'],
  }),
  'no-linked-files': () => ({
    text: 'No files were found on this page. It may need a login, or make its links with a script. Open it, start the download there, and paste that link.',
  }),
  'bad-redirect': ({ host }) => ({
    text: `${host} redirects in a circle, or to something that is no web address. Open the link to see what it wants, or give another.`,
    steps: ['open-link', 'replace-link'],
  }),
  'no-release': ({ name, host }) => ({
    text: `No such release of ${name} was found. Check the link. For a private repository, add a token for ${host} in Settings.`,
    steps: ['settings'],
  }),
  'no-files': ({ name }) => ({
    text: `“${name}” has no files to download. Check the link. If they are restricted, add a token for the host in Settings.`,
    steps: ['settings'],
  }),
  forbidden: ({ host }) => ({
    text: `${host} forbids access to this file (403). Get a fresh link from the page that offered it.`,
    steps: ['replace-link', 'open-link'],
  }),
  crowded: ({ host }) => ({
    text: `${host} refused this file (403) while sending another, so it may allow one download at a time. KeepBytes keeps trying.`,
    steps: ['replace-link', 'open-link'],
  }),
  'not-found': ({ host }) => ({
    text: `The file was not found on ${host} (404). Check the link for a typing mistake, or give another.`,
    steps: ['replace-link'],
  }),
  gone: ({ host }) => ({
    text: `${host} says that the file is gone for good (410). Give a link to another copy.`,
    steps: ['replace-link'],
  }),
  'link-expired': ({ host }) => ({
    text: `The link to ${host} has expired. Get a fresh one, and the download goes on from what is stored.`,
    steps: ['replace-link'],
  }),
  'rate-limited': ({ host }) => ({
    text: `${host} asks for fewer requests. KeepBytes waits as long as it says, then goes on more slowly.`,
  }),
  'server-error': ({ host, status }) => ({
    text: `${host} has trouble of its own (${status}). KeepBytes keeps trying.`,
  }),
  refused: ({ host, status }) => ({
    text: `${host} refused the request (${status}). Open the link to see why, or give another.`,
    steps: ['open-link', 'replace-link'],
  }),
  'robots-forbid': ({ host, unreadable }) => ({
    text: `${host} ${unreadable ? 'gives an error for its robots.txt, which may forbid reaping' : 'asks in its robots.txt that this address not be reaped'}. If you have permission, reap it again with “Obey robots.txt” off, under More options.`,
  }),
  'site-shrunk': ({ lost, had }) => ({
    text: `This run would drop ${formatCount(lost)} of the ${formatCount(had)} files that the last one had. The site may be down for maintenance, or want a login. The last result is kept, and can be saved. Resume to try again, or take the site as it is now.`,
  }),
  'address-limit': ({ limit }) => ({
    text: `The reap stopped at ${formatCount(limit)} addresses, its limit under “Most addresses”, and the site has more. Go on with a higher limit, or save what it has.`,
  }),
  'error-page': ({ host, text }) => ({
    text: `${host} sent a page that says “${text}”, which your rule for it marks as an error.`,
    steps: ['open-link', 'settings'],
  }),
  'page-instead': ({ host, page }) => {
    if (page === 'folder')
      return {
        text: 'This link is a folder. Pick the files that you want from it.',
        steps: ['pick-files', 'save-page'],
      };
    if (page === 'login')
      return {
        text: `${host} sent a web page that asks for a login, in place of the file. To bring your session here: open the link and sign in, press F12 and choose Network, start the download, right-click its request and choose Copy as cURL. Paste that into the Links box, or under Replace link.`,
        steps: ['open-link', 'replace-link', 'pick-files', 'save-page'],
      };
    return {
      text: `${host} sent a web page in place of the file. Pick from the files that it links to, or open it to see what it wants: it may be a Wi-Fi portal.`,
      steps: ['pick-files', 'open-link', 'replace-link', 'save-page'],
    };
  },
  'error-instead': ({ host, text }) => ({
    text: `${host} sent this text in place of the file. Open the link to see what it wants. KeepBytes keeps trying.`,
    code: text,
    steps: ['open-link', 'replace-link', 'save-page'],
  }),
  'other-kind': ({ host, found }) => ({
    text: `${host} sent ${{ picture: 'a picture', pdf: 'a PDF', video: 'a video', nothing: 'an empty file' }[found]}, which is not what the name promises. Open the link to see why. KeepBytes keeps trying.`,
    steps: ['open-link', 'replace-link', 'accept'],
  }),
  'no-end': () => ({
    text: 'The file has no end: the server stops sending before its last part. Compare reads it again and keeps what still matches.',
    steps: ['compare', 'replace-link', 'accept'],
    final: true,
  }),
  growing: () => ({
    text: 'The file has grown on the server, and may still be being written. Once it is finished, Compare reads it again and keeps what still matches.',
    steps: ['compare', 'replace-link'],
    final: true,
  }),
  playlist: ({ format }) => ({
    text:
      format === 'hls'
        ? 'This link is an HLS playlist: a short list of a video’s parts, and not the video.'
        : 'This link is a DASH playlist, and KeepBytes takes only HLS videos. Look for an HLS link, which often ends in .m3u8.',
    steps: ['open-link', 'replace-link', 'save-page'],
    final: true,
  }),
  'second-look': ({ host }) => ({
    text: `${host} now describes the file differently than when it sent it. KeepBytes looks again in a moment.`,
  }),
  unpacked: ({ host }) => ({
    text: `${host} labels this file so that the browser unpacks it, and it would no longer be the published file. Take it unpacked, or run the relay for the original:`,
    code: relayCommand(host),
    form: 'relay',
    steps: ['accept'],
  }),
  'odd-reply': ({ host }) => ({
    text: `${host} sent bytes that do not fit the request. They were left out, and KeepBytes asks again.`,
    steps: ['replace-link'],
  }),
  changed: ({ evidence, listed }) =>
    listed !== undefined
      ? {
          text: `Its list gives a size of ${listed} bytes, and the server’s file has another. The list may count in KB, or mean another version. Start over takes the file that the server has.`,
          steps: ['start-over', 'replace-link'],
          final: true,
        }
      : {
          text: `The file has changed on the server: ${EVIDENCE[evidence]}. Compare reads it again and keeps what still matches; Start over discards what is stored.`,
          steps: ['compare', 'start-over', 'replace-link'],
          final: true,
        },
  'newer-version': () => ({
    text: 'The server now has a newer version of this file. Start over discards the stored one and fetches it.',
    steps: ['start-over', 'keep-stored'],
    final: true,
  }),
  overrun: ({ announced }) => ({
    text: `The server sends more than the ${formatSize(announced)} that it announced. Either that size is wrong, or something follows the file. It was stopped there: keep going to take everything that it sends, or try another link.`,
    steps: ['keep-going', 'replace-link', 'start-over'],
  }),
  endless: ({ limit }) => ({
    text: `The server gave no size and has sent more than ${formatSize(limit)}. It may be a stream without end, so it was stopped before it fills the disk.`,
    steps: ['keep-going'],
    final: true,
  }),
  'checksum-mismatch': ({ algorithm, expected, actual, obstacle }) =>
    obstacle
      ? {
          text: `${causeOf(obstacle)} So the file could not be repaired. Get a fresh link, and the repair goes on from what is stored.`,
          steps: ['replace-link', 'repair', 'save-anyway'],
          final: true,
        }
      : {
          text: `The file does not match its ${algorithmName(algorithm)} checksum. Repair replaces the bytes that differ; Start over discards them all.`,
          code: `expected ${expected}\nreceived ${actual}`,
          steps: ['repair', 'start-over', 'save-anyway'],
          final: true,
        },
  'link-unchecked': ({ cause }) => ({
    text: `That link could not be checked against what is stored. ${causeOf(cause)} Nothing was changed; try again later.`,
  }),
  'other-file': ({ evidence }) => ({
    text: `That is a different file: ${EVIDENCE[evidence]}. Nothing was changed. Check that both belong to the same download.`,
    steps: ['replace-link'],
  }),
  'video-choice': () => ({ text: 'This video comes in several forms. Choose one.', final: true }),
  'video-refused': (problem) => ({ text: refusalText(problem), steps: ['replace-link'] }),
  'bad-segment': (problem) => ({ text: faultText(problem) }),
  'storage-full': ({ needed }) => ({
    text: `The browser’s storage is full${needed ? `, and this needs ${formatSize(needed)} more` : ''}. Save and remove finished files or free disk space, then resume.`,
  }),
  'storage-failed': ({ detail }) => ({
    text: `The browser’s storage failed (${detail}). What is stored is kept. See that the disk has room, then reload; restart the browser if it happens again.`,
    steps: ['reload'],
  }),
  'save-failed': ({ cause }) => ({
    text: `The browser did not save the file: ${cause}. Every byte is kept. Resume to try again, or save it elsewhere.`,
  }),
  'outside-hours': () => ({
    text: 'It waits for the hours that you chose for downloading.',
    steps: ['start-now', 'settings'],
    final: true,
  }),
  'handler-failed': ({ handler, detail }) => ({
    text: `The ${handler} handler could not read this link (${detail}). Check the link, or give a direct one to the file.`,
    steps: ['replace-link'],
  }),
  internal: ({ detail }) => ({
    text: `KeepBytes met a fault of its own (${detail}). What is stored is kept. Try again, or reload.`,
    steps: ['reload'],
  }),
};

export function explain(problem: Problem): Explanation {
  return (TABLE[problem.kind] as (problem: Problem) => Explanation)(problem);
}

/** Without the next step. */
export function causeOf(problem: Problem): string {
  return explain(problem).text.replace(/(?<=\.) .*/s, '');
}

/** For places that have room for one string only. */
export function sentenceOf(problem: Problem): string {
  const { text, onComputer, code } = explain(problem);
  return [text, onComputer, code].filter(Boolean).join(' ');
}
