import { isPageName } from '../../formats/files/body-kind';
import { LOGIN_PAGE } from '../../formats/web/sign-in';
import { kindOf, promisesFormat } from '../../formats/files/signature';
import { sameBytes, type Bytes } from '../../lib/bytes';
import { checksumOf, isFreed, type Download } from '../../model/download';
import { NOT_THE_FILE, ProblemError } from '../../model/problem';
import { clipRanges, type Range } from '../../lib/range';
import type { Context } from '../context';
import type { Body } from '../http/body';
import { headOf, type Head } from '../http/head';
import type { Reply, Tuning } from '../ports';
import { classify } from './classify/classify';
import { FIRST_LOOK } from './classify/content';
import type { Exchange, Take, Verdict } from './classify/verdict';
import { trustedOf } from '../stored/coverage';
import { hasGrown } from './growth';
import { startHasher } from '../stored/hashing';
import type { StoredDownload } from '../stored/stored-download';
import { Mismatch } from './write';

/** The reply was not taken. */
export class Refusal extends ProblemError {
  constructor(
    readonly verdict: Extract<Verdict, { kind: 'wait' | 'ask' }>,
    readonly head: Head,
  ) {
    super(verdict.problem, verdict.kind === 'wait', verdict.ms);
  }
}

/** The reply cannot be placed for certain; a plainer request can. */
export class Narrowed extends Error {
  constructor(
    readonly ceiling: Extract<Verdict, { kind: 'narrow' }>['ceiling'],
    readonly encoded = false,
  ) {
    super(ceiling);
  }
}

/** The reply has another tag than the one that the download keeps to. */
export class OtherTag extends Error {
  constructor(readonly etag: string | undefined) {
    super('other-tag');
  }
}

/** The head of a reply, with as much of its body as it takes to classify it. */
export async function headWithOpening(
  reply: Reply,
  body: Body,
  { version, name, sources }: Download,
  { overlap }: Tuning,
): Promise<Head> {
  const head = headOf(reply);
  if (reply.status >= 300) return head;
  if (version) return { ...head, opening: await body.peek(overlap) };
  // A sign-in form may stand far down the page that a redirect has led to.
  const mayBeLogin =
    isPageName(name) && head.type === 'text/html' && !sources.some(({ url }) => url === head.url);
  const size = mayBeLogin ? LOGIN_PAGE.bytes : FIRST_LOOK;
  const opening = await body.peek(size);
  const kind =
    head.disposition || promisesFormat(name) ? await kindOf(opening.subarray(0, FIRST_LOOK)) : undefined;
  return { ...head, opening, kind, ended: opening.length < size && !body.cut };
}

/** Classifies a reply and holds its first bytes against the stored ones, storing nothing. Throws unless it is fit to take. */
export async function validate(
  context: Context,
  stored: StoredDownload,
  ask: () => Exchange,
  head: Head,
  body: Body,
): Promise<Pick<Exchange, 'located' | 'matchesChecksum'>> {
  const { tuning } = context;
  const carriesFile = head.status < 300;
  const found: Pick<Exchange, 'located' | 'matchesChecksum'> = {};
  let verdict = classify(ask(), head);
  if ('problem' in verdict && NOT_THE_FILE.includes(verdict.problem.kind) && !stored.download.version) {
    found.matchesChecksum = await mayMatchChecksum(context, stored.download, carriesFile ? body : undefined);
    verdict = classify({ ...ask(), ...found }, head);
  }
  if (verdict.kind === 'compare') {
    found.located = await locate(stored, ask().asked?.start ?? 0, verdict, head, body, tuning);
    verdict = classify({ ...ask(), ...found }, head);
  }
  const isOtherVersion =
    verdict.kind === 'other-tag' || (verdict.kind === 'ask' && verdict.problem.kind === 'changed');
  if (isOtherVersion && carriesFile && (await hasGrown(stored, ask().asked, head, body, tuning)))
    throw new Refusal({ kind: 'ask', problem: { kind: 'growing' } }, head);
  const take = takeOf(verdict, head);
  const anchor = await anchorAt(stored, take.offset, tuning);
  if (carriesFile && anchor && !opensWith(head.opening, anchor))
    throw new Mismatch(rangeOf(take.offset, anchor));
  // What a reply says of the file is believed only once its overlap has matched.
  const tooFew = head.opening.length < (anchor?.length ?? Math.min(1, take.offset));
  if (tooFew && body.cut) throw body.cut;
  return found;
}

/** No login page is larger than a chunk, so a larger body is left to the final check of its checksum. */
async function mayMatchChecksum(
  { createHasher, tuning }: Context,
  download: Download,
  body: Body | undefined,
): Promise<boolean> {
  const checksum = checksumOf(download);
  if (!checksum) return false;
  const bytes = (await body?.peek(tuning.chunk)) ?? new Uint8Array();
  if (bytes.length >= tuning.chunk) return true;
  const hasher = await startHasher(createHasher, checksum.algorithm, bytes.length);
  hasher.update(bytes);
  return hasher.digest() === checksum.hex;
}

export function takeOf(verdict: Verdict, head: Head): Take {
  if (verdict.kind === 'take') return verdict;
  if (verdict.kind === 'wait' || verdict.kind === 'ask') throw new Refusal(verdict, head);
  if (verdict.kind === 'other-tag') throw new OtherTag(head.etag);
  throw verdict.kind === 'narrow'
    ? new Narrowed(verdict.ceiling, verdict.encoded)
    : new Narrowed('sequential');
}

/** The one offset, of those that the verdict allows, at which the reply agrees with the stored bytes. */
async function locate(
  stored: StoredDownload,
  start: number,
  { early, orWhole, otherwise }: Extract<Verdict, { kind: 'compare' }>,
  head: Head,
  body: Body,
  tuning: Tuning,
): Promise<number> {
  const anchor = await anchorAt(stored, start, tuning);
  if (!anchor) throw new Narrowed('sequential');
  const reach = Math.min(early, tuning.chunk);
  const bytes = await body.peek(reach + anchor.length);
  if (bytes.length < reach + anchor.length && body.cut) throw body.cut;
  const offsets: number[] = [];
  for (let shift = 0; shift <= reach && offsets.length < 2; shift++) {
    if (bytes[shift] === anchor[0] && sameBytes(bytes.subarray(shift, shift + anchor.length), anchor))
      offsets.push(start - shift);
  }
  const fileStart = orWhole ? await anchorAt(stored, 0, tuning) : undefined;
  if (fileStart && !offsets.includes(0) && bytes.length && opensWith(bytes, fileStart)) offsets.push(0);
  if (offsets.length > 1 || (!offsets.length && (reach < early || (orWhole && !fileStart))))
    throw new Narrowed('whole');
  if (offsets[0] !== undefined) return offsets[0];
  throw otherwise
    ? new Refusal({ kind: 'ask', problem: otherwise }, head)
    : new Mismatch(rangeOf(start, anchor));
}

/** The trusted bytes that a reply starting at `offset` must open with, if there are any. */
async function anchorAt(
  stored: StoredDownload,
  offset: number,
  { overlap }: Tuning,
): Promise<Bytes | undefined> {
  const [held] = clipRanges(trustedOf(stored.download), { start: offset, end: offset + overlap });
  return held?.start === offset && !isFreed(stored.download) ? stored.read(held) : undefined;
}

function opensWith(opening: Bytes, anchor: Bytes): boolean {
  return sameBytes(opening.subarray(0, anchor.length), anchor.subarray(0, opening.length));
}

function rangeOf(start: number, bytes: Bytes): Range {
  return { start, end: start + bytes.length };
}
