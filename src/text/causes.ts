import type { Algorithm } from '../model/checksum';
import type { Problem, ProblemTable } from '../model/problem';
import { relayFailureOf } from './relay-failures';
import { formatCount, formatSize } from './units';
import { refusalOf, segmentFaultOf } from './video';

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

const CAUSES: ProblemTable<string> = {
  'not-a-link': ({ text }) => `“${text.length > 80 ? `${text.slice(0, 80)}…` : text}” is not a link.`,
  'unsupported-scheme': ({ scheme }) =>
    `Links that start with “${scheme.replace(/:?$/, ':')}” are not supported.`,
  'insecure-link': ({ host }) => `The link to ${host} is plain http, which an https page may not read.`,
  'too-many-links': ({ limit }) => `That is more than ${formatCount(limit)} links, the most for one go.`,
  'list-too-large': ({ limit }) => `That is more than ${formatSize(limit)}, the most for a list of links.`,
  'unusable-entry': ({ detail }) => detail,
  offline: () => 'This device is offline.',
  'host-down': ({ host }) => `${host} cannot be reached: it is down, or the address is wrong.`,
  'connection-cut': ({ host }) => `The connection to ${host} was cut.`,
  stalled: ({ host }) => `${host} stopped sending.`,
  unreadable: ({ host, workedBefore, othersWork }) => {
    if (workedBefore)
      return `${host} now answers with something that a web page may not read, most likely an error such as 404.`;
    return othersWork
      ? `${host} lets web pages read other links, but not this one.`
      : `${host} answers, but does not let web pages read this link (no CORS).`;
  },
  'needs-relay': ({ host, reason }) => `${host} ${RELAY_REASON[reason]}.`,
  'private-address': ({ host }) =>
    `${host} is on this computer or your own network, and it was a page, a list or a redirect that named it, not you.`,
  'relay-down': ({ unpaired }) =>
    unpaired ? 'This browser is not paired with the relay.' : 'The relay has stopped.',
  'relay-refused': ({ host }) => `The relay refuses ${host}, which is a private or local address.`,
  'relay-forbidden': ({ host }) =>
    `Only the relay can make this request to ${host}, and your rule for that host says never to use it.`,
  'relay-failed': ({ host, reason }) => relayFailureOf(host, reason).cause,
  'login-needed': ({ host, redirected }) =>
    `${host} ${redirected ? 'redirects to a login page' : 'asks for a login (401)'}.`,
  'keys-needed': ({ bucket }) => `The bucket ${bucket} needs access keys, or did not accept the ones given.`,
  gated: () => 'This repository is gated.',
  'unseen-repository': ({ host }) => `This repository does not exist on ${host}, or is private.`,
  'token-refused': ({ host }) =>
    `${host} does not accept your access token: it was revoked, has expired or is mistyped.`,
  archived: ({ bucket }) => `This object in ${bucket} is archived in cold storage, where nobody can read it.`,
  withdrawn: ({ host }) =>
    `This item exists, but ${host} has withdrawn it from public access (it is “dark”).`,
  'host-says': ({ host }) => `${host} could not list this item just now.`,
  'quota-spent': ({ host }) =>
    `This file’s download quota on ${host} is spent, because too many people have fetched it.`,
  'no-linked-files': () => 'No files were found on this page.',
  'bad-redirect': ({ host }) => `${host} redirects in a circle, or to something that is no web address.`,
  'no-release': ({ name }) => `No such release of ${name} was found.`,
  'no-files': ({ name }) => `“${name}” has no files to download.`,
  forbidden: ({ host }) => `${host} forbids access to this file (403).`,
  crowded: ({ host }) =>
    `${host} refused this file (403) while sending another, so it may allow one download at a time.`,
  'not-found': ({ host }) => `The file was not found on ${host} (404).`,
  gone: ({ host }) => `${host} says that the file is gone for good (410).`,
  'link-expired': ({ host }) => `The link to ${host} has expired.`,
  'rate-limited': ({ host }) => `${host} asks for fewer requests.`,
  'server-error': ({ host, status }) => `${host} has trouble of its own (${status}).`,
  refused: ({ host, status }) => `${host} refused the request (${status}).`,
  'robots-forbid': ({ host, unreadable }) =>
    `${host} ${unreadable ? 'gives an error for its robots.txt, which may forbid reaping' : 'asks in its robots.txt that this address not be reaped'}.`,
  'site-shrunk': ({ lost, had, replaced }) =>
    `This run would drop ${formatCount(lost)} of the ${formatCount(had)} files that the last one had.${replaced ? ' What the host gives in their place is far smaller.' : ''}`,
  'address-limit': ({ limit, of }) =>
    of === 'queries'
      ? `The reap stopped at ${formatCount(limit)} queries of one page, its limit under “Most queries of one page”. That page has more, or is an endless calendar.`
      : `The reap stopped at ${formatCount(limit)} addresses, its limit under “Most addresses”, and the site has more.`,
  'error-page': ({ host, text }) =>
    `${host} sent a page that says “${text}”, which your rule for it marks as an error.`,
  'page-instead': ({ host, page }) => {
    if (page === 'folder') return 'This link is a folder.';
    return `${host} sent a web page ${page === 'login' ? 'that asks for a login, ' : ''}in place of the file.`;
  },
  'error-instead': ({ host }) => `${host} sent this text in place of the file.`,
  'other-kind': ({ host, found }) =>
    found === 'emptied'
      ? `${host} sent an empty file in place of a larger one.`
      : `${host} sent ${{ picture: 'a picture', pdf: 'a PDF', video: 'a video', nothing: 'an empty file' }[found]}, which is not what the name promises.`,
  'no-end': ({ blank }) =>
    blank
      ? 'The server sent nothing but zeros, which is not what the name promises.'
      : 'The file has no end: the server stops sending before its last part.',
  growing: () => 'The file has grown on the server, and may still be being written.',
  playlist: ({ format }) =>
    `This link is ${format === 'hls' ? 'an HLS' : 'a DASH'} playlist: a short list of a video’s parts, and not the video.`,
  'second-look': ({ host }) => `${host} now describes the file differently than when it sent it.`,
  unpacked: ({ host }) =>
    `${host} labels this file so that the browser unpacks it, and it would no longer be the published file.`,
  'odd-reply': ({ host }) => `${host} sent bytes that do not fit the request.`,
  changed: ({ evidence, listed }) =>
    listed === undefined
      ? `The file has changed on the server: ${EVIDENCE[evidence]}.`
      : `Its list gives a size of ${listed} bytes, and the server’s file has another.`,
  'newer-version': ({ instead }) =>
    instead ? causeOf(instead) : 'The server now has a newer version of this file.',
  overrun: ({ announced }) => `The server sends more than the ${formatSize(announced)} that it announced.`,
  endless: ({ limit }) => `The server gave no size and has sent more than ${formatSize(limit)}.`,
  'checksum-mismatch': ({ algorithm, obstacle }) =>
    obstacle ? causeOf(obstacle) : `The file does not match its ${algorithmName(algorithm)} checksum.`,
  'link-unchecked': () => 'That link could not be checked against what is stored.',
  'other-file': ({ evidence }) => `That is a different file: ${EVIDENCE[evidence]}.`,
  'video-choice': () => 'This video comes in several forms.',
  'video-refused': (problem) => refusalOf(problem),
  'bad-segment': (problem) => segmentFaultOf(problem),
  'storage-full': ({ needed }) =>
    `The browser’s storage is full${needed ? `, and this needs ${formatSize(needed)} more` : ''}.`,
  'storage-failed': ({ detail }) => `The browser’s storage failed (${detail}).`,
  'save-failed': ({ cause }) => `The browser did not save the file: ${cause}.`,
  'not-on-wifi': () => 'It waits for Wi-Fi, as you chose in Settings.',
  'outside-hours': () => 'It waits for the hours that you chose for downloading.',
  'handler-failed': ({ handler, detail }) => `The ${handler} handler could not read this link (${detail}).`,
  internal: ({ detail }) => `KeepBytes met a fault of its own (${detail}).`,
};

/** What went wrong, in one sentence. Each front end adds its own next step. */
export function causeOf(problem: Problem): string {
  return (CAUSES[problem.kind] as (problem: Problem) => string)(problem);
}

export function algorithmName(algorithm: Algorithm): string {
  return algorithm.toUpperCase().replace('SHA', 'SHA-').replace('GIT-', 'Git ');
}
