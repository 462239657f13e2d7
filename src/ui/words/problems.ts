import type { VideoRefusal } from '../../model/jobs/playlist';
import type { Problem, ProblemTable } from '../../model/problem';
import { causeOf } from '../../text/causes';
import { relayFailureOf } from '../../text/relay-failures';
import { HOW_TO_PAIR } from '../hosts/pair';
import { allowHostFlag, relayCommand } from '../hosts/relay-command';

/** What the user can do about a problem. `list/problems/steps.ts` gives each its button. */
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
  | 'pick-videos'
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
  form?: 'login' | 's3-keys' | 'relay' | 'pairing';
}

/** A sentence of advice, with the button that it calls on. */
type Piece = string | { step: Step; text: string };

/** What the screen adds to a problem's cause. */
type Advice = Omit<Explanation, 'text'> & { next?: Piece | Piece[] };

const by = (step: Step, text: string): Piece => ({ step, text });

const AFTER_REFUSAL: Record<VideoRefusal, string> = {
  live: 'Try again once it is over, or use the link of its recording.',
  drm: 'Watch it in the site’s own player.',
  'sample-aes': 'KeepBytes takes only standard AES-128. Watch it in the site’s own player.',
  gap: 'Ask the site for a whole copy.',
  nested: 'Check the link.',
  'too-long': 'Look for a link to a part of the video.',
  malformed: 'Check the link.',
};

const BY_BROWSER = 'Your browser can download such a file by itself, without KeepBytes’ resuming and checks.';
const FULL_SUPPORT = 'Install the KeepBytes browser extension, or run the relay:';

const ADVICE: ProblemTable<Advice> = {
  'not-a-link': () => ({
    next: 'Paste a full address, such as https://example.org/file.zip.',
  }),
  'unsupported-scheme': () => ({
    next: 'Look for an http or https link to the same file.',
    steps: ['replace-link'],
  }),
  'insecure-link': ({ host }) => ({
    lead: BY_BROWSER,
    next: 'Its https link may work.',
    onComputer: FULL_SUPPORT,
    code: relayCommand(host),
    form: 'relay',
    steps: ['browser-download', 'replace-link'],
  }),
  'too-many-links': () => ({
    next: 'Split the list, or narrow the range.',
  }),
  'list-too-large': () => ({
    next: 'Check that it is one, or split it.',
  }),
  'unusable-entry': () => ({}),
  offline: () => ({ next: 'The download carries on when the network returns.' }),
  'host-down': () => ({
    next: 'KeepBytes keeps trying.',
    steps: ['replace-link'],
  }),
  'connection-cut': () => ({
    next: 'What arrived is kept, and KeepBytes keeps trying.',
  }),
  stalled: () => ({ next: 'KeepBytes is connecting again.' }),
  unreadable: ({ host, workedBefore, othersWork, relay }) => {
    if (workedBefore)
      return {
        next: by('replace-link', 'If the link is wrong or has expired, replace it.'),
        steps: ['replace-link', 'open-link'],
      };
    const check = othersWork
      ? 'That often hides an error such as 404 (not found), so check that the link works.'
      : 'An error such as 404 (not found) can look the same, so check that the link works.';
    const steps: Step[] = ['open-link', 'replace-link'];
    if (relay === 'forbidden')
      return {
        next: `${check} Then allow the relay in your rule for this host.`,
        steps: [...steps, 'settings'],
      };
    if (relay === 'refused')
      return {
        next: `${check} The relay could read it, but refuses private and local addresses. If you trust this one, restart KeepBytes with:`,
        code: allowHostFlag(host),
        steps,
      };
    return {
      lead: BY_BROWSER,
      next: check,
      onComputer: FULL_SUPPORT,
      code: relayCommand(host),
      form: 'relay',
      steps: ['browser-download', 'replace-link'],
    };
  },
  'needs-relay': ({ host }) => ({
    next: 'Run the relay on this computer:',
    code: relayCommand(host),
    form: 'relay',
  }),
  'private-address': () => ({
    next: 'If you trust it, give it a host rule and resume.',
    steps: ['settings', 'replace-link'],
  }),
  'relay-down': ({ unpaired }) =>
    unpaired
      ? { next: HOW_TO_PAIR, form: 'pairing' }
      : { next: 'Start KeepBytes on your computer again, and the download carries on.' },
  'relay-refused': ({ host }) => ({
    next: 'If you trust it, restart KeepBytes with this flag, then try again:',
    code: allowHostFlag(host),
  }),
  'relay-forbidden': () => ({
    next: 'Change the rule.',
    steps: ['settings'],
  }),
  'relay-failed': ({ host, reason }) => ({
    next: relayFailureOf(host, reason).next,
    code: reason === 'placeholder-address' ? '--allow-placeholder-dns' : undefined,
    steps: ['open-link', 'replace-link'],
  }),
  'login-needed': ({ redirected }) => ({
    next: [
      'Sign in, and KeepBytes carries on.',
      redirected ? '' : by('replace-link', 'If the link has expired, get a fresh one.'),
    ],
    form: 'login',
    steps: redirected ? [] : ['replace-link'],
  }),
  'keys-needed': () => ({
    next: 'Enter them here.',
    form: 's3-keys',
  }),
  gated: ({ host }) => ({
    next: `Accept its terms on ${host}, then give an access token of that account.`,
    form: 'login',
  }),
  'unseen-repository': () => ({
    next: 'Check the link, or give an access token.',
    form: 'login',
  }),
  'token-refused': () => ({
    next: 'Give a new one. For a public repository, you can also delete it in Settings.',
    form: 'login',
    steps: ['settings'],
  }),
  archived: () => ({
    next: 'Its owner has to restore it first, which takes hours. Then resume.',
  }),
  withdrawn: () => ({
    next: 'Look for a copy elsewhere.',
  }),
  'host-says': ({ text }) => ({
    next: `It says: “${text}”. Try again later.`,
  }),
  'quota-spent': () => ({
    next: 'That can last 24 hours. KeepBytes waits, and tries again by itself.',
    steps: ['open-link', 'replace-link'],
  }),
  'no-linked-files': () => ({
    next: 'It may need a login, or make its links with a script. Open it, start the download there, and paste that link. For a course, choose Videos from the linked pages.',
  }),
  'bad-redirect': () => ({
    next: ['Open the link to see what it wants.', by('replace-link', 'Or give another.')],
    steps: ['open-link', 'replace-link'],
  }),
  'no-release': ({ host }) => ({
    next: `Check the link. For a private repository, add a token for ${host} in Settings.`,
    steps: ['settings'],
  }),
  'no-files': () => ({
    next: 'Check the link. If they are restricted, add a token for the host in Settings.',
    steps: ['settings'],
  }),
  forbidden: () => ({
    next: by('replace-link', 'Get a fresh link from the page that offered it.'),
    steps: ['replace-link', 'open-link'],
  }),
  crowded: () => ({
    next: 'KeepBytes keeps trying.',
    steps: ['replace-link', 'open-link'],
  }),
  'not-found': () => ({
    next: ['Check the link for a typing mistake.', by('replace-link', 'Or give another.')],
    steps: ['replace-link'],
  }),
  gone: () => ({
    next: by('replace-link', 'Give a link to another copy.'),
    steps: ['replace-link'],
  }),
  'link-expired': () => ({
    next: by('replace-link', 'Get a fresh one, and the download goes on from what is stored.'),
    steps: ['replace-link'],
  }),
  'rate-limited': () => ({
    next: 'KeepBytes waits as long as it says, then goes on more slowly.',
  }),
  'server-error': () => ({
    next: 'KeepBytes keeps trying.',
  }),
  refused: () => ({
    next: ['Open the link to see why.', by('replace-link', 'Or give another.')],
    steps: ['open-link', 'replace-link'],
  }),
  'robots-forbid': () => ({
    next: 'If you have permission, reap it again with “Obey robots.txt” off, under More options.',
  }),
  'site-shrunk': () => ({
    next: 'The site may be down for maintenance, or want a login. The last result is kept, and can be saved. Resume to try again, or take the site as it is now.',
  }),
  'address-limit': () => ({
    next: 'Go on with a higher limit, or save what it has.',
  }),
  'error-page': () => ({
    steps: ['open-link', 'settings'],
  }),
  'page-instead': ({ page }) => {
    if (page === 'folder')
      return {
        next: by('pick-files', 'Pick the files that you want from it.'),
        steps: ['pick-files', 'save-page'],
      };
    if (page === 'login')
      return {
        next: [
          'To bring your session here: open the link and sign in, press F12 and choose Network, start the download, right-click its request and choose Copy as cURL. Paste that into the Links box.',
          by('replace-link', 'Replace link takes it too.'),
        ],
        steps: ['open-link', 'replace-link', 'pick-files', 'save-page'],
      };
    return {
      next: [
        'Open it to see what it wants: it may be a Wi-Fi portal.',
        by('pick-files', 'Or pick from the files that it links to.'),
      ],
      steps: ['pick-files', 'pick-videos', 'open-link', 'replace-link', 'save-page'],
    };
  },
  'error-instead': ({ text }) => ({
    next: 'Open the link to see what it wants. KeepBytes keeps trying.',
    code: text,
    steps: ['open-link', 'replace-link', 'save-page'],
  }),
  'other-kind': () => ({
    next: 'Open the link to see why. KeepBytes keeps trying.',
    steps: ['open-link', 'replace-link', 'accept'],
  }),
  'no-end': () => ({
    next: by('compare', 'Compare reads it again and keeps what still matches.'),
    steps: ['compare', 'replace-link', 'accept'],
    final: true,
  }),
  growing: () => ({
    next: by('compare', 'Once it is finished, Compare reads it again and keeps what still matches.'),
    steps: ['compare', 'replace-link'],
    final: true,
  }),
  playlist: () => ({
    steps: ['open-link', 'replace-link', 'save-page'],
    final: true,
  }),
  'second-look': () => ({
    next: 'KeepBytes looks again in a moment.',
  }),
  unpacked: ({ host }) => ({
    next: 'Take it unpacked, or run the relay for the original:',
    code: relayCommand(host),
    form: 'relay',
    steps: ['accept'],
  }),
  'odd-reply': () => ({
    next: 'They were left out, and KeepBytes asks again.',
    steps: ['replace-link'],
  }),
  changed: ({ listed }) =>
    listed === undefined
      ? {
          next: [
            by('compare', 'Compare reads it again and keeps what still matches.'),
            by('start-over', 'Start over discards what is stored.'),
          ],
          steps: ['compare', 'start-over', 'replace-link'],
          final: true,
        }
      : {
          next: [
            'The list may count in KB, or mean another version.',
            by('start-over', 'Start over takes the file that the server has.'),
          ],
          steps: ['start-over', 'replace-link'],
          final: true,
        },
  'newer-version': ({ instead }) =>
    instead
      ? {
          next: [
            'That may be an error message, so the stored file is kept.',
            by('start-over', 'Start over discards it.'),
          ],
          code: instead.kind === 'error-instead' ? instead.text : undefined,
          steps: ['keep-stored', 'open-link', 'start-over'],
          final: true,
        }
      : {
          next: by('start-over', 'Start over discards the stored one and fetches it.'),
          steps: ['start-over', 'keep-stored'],
          final: true,
        },
  overrun: () => ({
    next: [
      'Either that size is wrong, or something follows the file. It was stopped there.',
      by('keep-going', 'Keep going takes everything that it sends.'),
      by('replace-link', 'Another link may give the right size.'),
    ],
    steps: ['keep-going', 'replace-link', 'start-over'],
  }),
  endless: () => ({
    next: 'It may be a stream without end, so it was stopped before it fills the disk.',
    steps: ['keep-going'],
    final: true,
  }),
  'checksum-mismatch': ({ expected, actual, obstacle }) =>
    obstacle
      ? {
          next: [
            'So the file could not be repaired.',
            by('replace-link', 'Get a fresh link, and the repair goes on from what is stored.'),
          ],
          steps: ['replace-link', 'repair', 'save-anyway'],
          final: true,
        }
      : {
          next: [
            by('repair', 'Repair replaces the bytes that differ.'),
            by('start-over', 'Start over discards all that is stored.'),
          ],
          code: `expected ${expected}\nreceived ${actual}`,
          steps: ['repair', 'start-over', 'save-anyway'],
          final: true,
        },
  'link-unchecked': ({ cause }) => ({
    next: `${causeOf(cause)} Nothing was changed; try again later.`,
  }),
  'other-file': () => ({
    next: 'Nothing was changed. Check that both belong to the same download.',
    steps: ['replace-link'],
  }),
  'video-choice': () => ({ next: 'Choose one.', final: true }),
  'video-refused': ({ reason }) => ({ next: AFTER_REFUSAL[reason], steps: ['replace-link'] }),
  'bad-segment': ({ fault }) => ({
    next:
      fault === 'drm'
        ? AFTER_REFUSAL.drm
        : fault === 'no-key'
          ? 'The site may want a login for it. Log in or give a fresh link, then resume.'
          : 'The rest is kept. Resume asks the server for it again.',
  }),
  'storage-full': () => ({
    next: 'Save and remove finished files or free disk space, then resume.',
  }),
  'storage-failed': () => ({
    next: 'What is stored is kept. See that the disk has room, then reload; restart the browser if it happens again.',
    steps: ['reload'],
  }),
  'save-failed': () => ({
    next: 'Every byte is kept. Resume to try again, or save it elsewhere.',
  }),
  'not-on-wifi': () => ({
    steps: ['start-now', 'settings'],
    final: true,
  }),
  'outside-hours': () => ({
    steps: ['start-now', 'settings'],
    final: true,
  }),
  'handler-failed': () => ({
    next: ['Check the link.', by('replace-link', 'Or give a direct one to the file.')],
    steps: ['replace-link'],
  }),
  internal: () => ({
    next: 'What is stored is kept. Try again, or reload.',
    steps: ['reload'],
  }),
};

/** Where only some buttons are `offered`, the advice that calls on the others is left out. */
export function explain(problem: Problem, offered?: readonly Step[]): Explanation {
  const { next = [], ...rest } = (ADVICE[problem.kind] as (problem: Problem) => Advice)(problem);
  const advice = [next].flat().map((piece) => {
    if (typeof piece === 'string') return piece;
    return !offered || offered.includes(piece.step) ? piece.text : '';
  });
  return { ...rest, text: [causeOf(problem), ...advice].filter(Boolean).join(' ') };
}

/** A problem's first sentence, which is its cause, and then the others. */
export function sentencesOf(text: string): string[] {
  return text.split(/(?<=\.) (?=[A-Z])/);
}

/** For places that have room for one string only. */
export function sentenceOf(problem: Problem): string {
  const { text, onComputer, code } = explain(problem);
  return [text, onComputer, code].filter(Boolean).join(' ');
}
