// In version 2 a group had no kind, and a crawl and a video each had states of their own.
import type { Download } from '../../../model/download';
import { withReap, type Group, type JobLink } from '../../../model/jobs/group';
import type { VideoChoice } from '../../../model/jobs/playlist';
import type { Reap } from '../../../model/jobs/reap';
import type { Video } from '../../../model/jobs/video';
import type { Problem } from '../../../model/problem';
import type { Status } from '../../../model/status';
import type { Upgrade } from './reap-version-1';

interface ReapV2 extends Omit<Reap, 'status'> {
  state: 'running' | 'waiting' | 'paused' | 'blocked' | 'done' | 'saved';
  problem?: Problem;
}

interface VideoV2 extends Video {
  link: JobLink;
  choice: VideoChoice;
  checked?: boolean;
  trouble?: { problem: Problem; file?: string; retries?: boolean };
}

type GroupV2 = Pick<Group, 'id' | 'name' | 'order' | 'addedAt' | 'tally'> & {
  crawl?: unknown;
  video?: VideoV2;
};
type DownloadV2 = Download & { segment?: boolean };

export async function upgradeJobs(transaction: Upgrade): Promise<void> {
  const reaps = new Map<string, Reap>();
  for await (const cursor of transaction.objectStore('reaps')) {
    const { state, problem, ...rest } = cursor.value as ReapV2;
    const reap = { ...rest, status: statusOfCrawl({ state, problem }) };
    reaps.set(reap.id, reap);
    await cursor.update(reap);
  }
  let hasVideos = false;
  for await (const cursor of transaction.objectStore('groups')) {
    const group = withKind(cursor.value);
    const reap = reaps.get(group.id);
    hasVideos ||= group.kind === 'video';
    await cursor.update(reap ? withReap(group, reap) : group);
  }
  if (hasVideos) await markParts(transaction);
}

/** A blocked crawl that would have gone on by itself runs once more, and finds what blocks it now. */
function statusOfCrawl({ state, problem }: Pick<ReapV2, 'state' | 'problem'>): Status {
  if (state === 'done') return { state: 'complete' };
  if (state === 'saved') return { state, bytes: 'kept' };
  if (state === 'paused') return { state };
  const isHeld = state !== 'running' && problem && problem.kind !== 'storage-full';
  return isHeld ? { state, problem } : { state: 'running', by: 'engine' };
}

function withKind({ video: old, ...group }: GroupV2): Group {
  const complete: Status = { state: 'complete' };
  if (!old) return { ...group, kind: 'collection', link: { url: group.id }, selection: {}, status: complete };
  const { link, choice, checked, trouble, ...video } = old;
  const unchecked: Status = trouble
    ? { state: trouble.retries ? 'waiting' : 'blocked', problem: trouble.problem }
    : { state: 'verifying' };
  const standing = checked ? { status: complete } : { status: unchecked, heldAt: trouble?.file };
  return { ...group, kind: 'video', link, selection: choice, video, ...standing };
}

async function markParts(transaction: Upgrade): Promise<void> {
  const marked = ({ segment, ...rest }: DownloadV2): Download => (segment ? { ...rest, isPart: true } : rest);
  const downloads = transaction.objectStore('downloads');
  const segments = ((await downloads.getAll()) as DownloadV2[]).filter(({ segment }) => segment);
  await Promise.all(segments.map((segment) => downloads.put(marked(segment))));
  for await (const cursor of transaction.objectStore('bundles'))
    await cursor.update(cursor.value.map(marked));
}
