// What follows when a reply has other bytes, or another tag, than those stored.

import { lackOf, withDoubt, withoutDoubts } from '../../model/evidence';
import { hostOf } from '../../model/link';
import type { Problem } from '../../model/problem';
import type { Context } from '../context';
import { backoffMs, BACKOFFS } from '../http/policies';
import { auditOf, readAgain } from '../stored/coverage';
import { distrustSource } from '../stored/sources';
import { StoredDownload, withSource } from '../stored/stored-download';
import type { OtherTag } from '../ingest/validate';
import type { Mismatch } from '../ingest/write';
import type { RangeRequest } from './range-request';

const MISMATCHES_BELIEVED = 3;
/** Glitches that are hours apart do not add up to reading everything again. */
const MISMATCH_MEMORY_MS = 3_600_000;
/** One other tag, this many times in a row, has taken the place of ours. */
const TAG_REPLACED = 12;
/** A CDN may have many nodes, but ours would have answered by now. */
const TAG_LOST = 64;
const NEXT_NODE_MS = 50;
const CHANGED: Problem = { kind: 'changed', evidence: 'bytes' };

/** Keeps to one tag by asking until its node answers. If it no longer does, what came under it is read again. */
export async function meetOtherTag(
  { clock }: Context,
  stored: StoredDownload,
  { request, others }: { request: RangeRequest; others: RangeRequest[] },
  { etag }: OtherTag,
): Promise<void> {
  const { health } = request;
  const { version } = stored.download;
  if (!version) return;
  if (others.some(({ source }) => source !== request.source)) return health.choose({ standby: true });
  stored.note({ doubts: withDoubt(stored.download, 'several-tags') });
  health.waitUntil(clock.now() + NEXT_NODE_MS);
  const { misses, alike } = health.otherTags.add(etag);
  if (alike < TAG_REPLACED && misses < (version.dateIsOld ? TAG_LOST : TAG_REPLACED)) return;
  if (others.length) return health.choose({ oneConnection: true });
  health.forgetOtherTags();
  if (alike < TAG_REPLACED)
    return stored.update((download) => ({ doubts: withDoubt(download, 'unsteady-tag') }));
  stored.log('The file has another tag now; reading again what came under the old one');
  return stored.update((download) => ({
    version: { ...version, etag },
    underTag: [],
    ...readAgain(download.stored),
  }));
}

/** One mismatch may be a glitch. After several, ever plainer reads tell a lying range from a changed file. */
export async function meetMismatch(
  { clock }: Context,
  stored: StoredDownload,
  request: RangeRequest,
  { range }: Mismatch,
): Promise<void> {
  const { health } = request;
  const { sources, suspect, verifiedUpTo } = stored.download;
  stored.log(`The reply differs from the stored bytes between ${range.start} and ${range.end}`);
  if (verifiedUpTo === Infinity && suspect.length) return secondReadingDiffers(stored, request);
  const givers = (await stored.chunks(range)).map(({ source }) => source);
  const rival = givers.find(
    (index) => index !== request.source && sources[index]?.ranges && !sources[index]?.replaced,
  );
  // Which of two mirrors lies is a guess; a checksum, where there is one, corrects it.
  if (rival !== undefined && !sources[rival]?.dropped)
    return distrustSource(stored, Math.max(rival, request.source), CHANGED, true);
  if (!health.endRound(request.round)) return;
  const mismatches = health.oddities.mismatches.add(Math.floor(clock.now() / MISMATCH_MEMORY_MS));
  if (mismatches < MISMATCHES_BELIEVED) {
    const problem = { kind: 'odd-reply', host: hostOf(request.from.url) } as const;
    return health.waitUntil(clock.now() + backoffMs(BACKOFFS.mismatch, mismatches, clock.random()), problem);
  }
  health.oddities.mismatches.reset();
  if (!request.asked?.start && range.start < auditOf(stored.download).verifiedUpTo)
    return distrustSource(stored, request.source, CHANGED, false);
  const ceiling = request.from.ceiling ? 'whole' : 'sequential';
  stored.log('Reading the stored bytes again from the start');
  await stored.update((download) => ({
    ...auditOf(download),
    ...withSource(download, request.source, { ceiling, ranges: ceiling }),
  }));
}

/** A second reading that differs is not repeated: where two versions take turns, some try would agree by chance. */
async function secondReadingDiffers(stored: StoredDownload, request: RangeRequest): Promise<void> {
  const { download } = stored;
  const { joined, secondReading, version, doubts } = download;
  const tagMoved = doubts.includes('several-tags') && !doubts.includes('unsteady-tag');
  const isOneReply = !joined && secondReading === 'of-all';
  // Only the end of one reply was in doubt, and a reply that is cut short does not differ: it is made anew each time.
  if (isOneReply && lackOf(download) === 'no-length' && !version?.dateIsOld && !tagMoved)
    return stored.update({
      suspect: [],
      verifiedUpTo: 0,
      seams: [],
      doubts: withoutDoubts(download, 'no-length'),
    });
  await stored.update(readAgain(download.stored));
  return distrustSource(stored, request.source, CHANGED, false);
}
