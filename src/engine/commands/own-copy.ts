import { changed, isFreed, type Download } from '../../model/download';
import { keyOf } from '../../model/link';
import { addRange, holdsByte, subtractRanges } from '../../lib/range';
import { holdersOf, isHeldByOthers, type Held, type Holder } from '../../model/sharing';
import { holdsSameBytes } from '../read/read';
import type { StoredDownload } from '../stored/stored-download';
import { startedOver } from './new-download';
import type { Parts } from './parts';
import { pauseFor } from './pausing';

/**
 * Every command that decides something about a file begins here. Where other rows hold the download too, the
 * deciding row gets a copy, and they keep theirs as it is. Returns the key to act on.
 */
export async function ownCopy(parts: Parts, { key, group }: Held, keepsBytes = true): Promise<string> {
  const [download] = await parts.tasks.current([key]);
  if (!download || !holdersOf(download).includes(group) || !isHeldByOthers(download, group)) return key;
  const groups = await parts.context.store.groups();
  const staying = groups.flatMap(({ id, keepsKeys }): Holder[] => (keepsKeys ? [id] : []));
  if (!staying.includes(group)) return moveToCopy(parts, key, group, keepsBytes);
  for (const other of holdersOf(download))
    if (!staying.includes(other)) await moveToCopy(parts, key, other, true);
  return key;
}

async function moveToCopy(parts: Parts, shared: string, row: Holder, keepsBytes: boolean): Promise<string> {
  const { context, tasks, versions } = parts;
  const { key, copying } = await tasks.command(async (editor) => {
    const [original] = await tasks.current([shared]);
    if (!original || !holdersOf(original).includes(row) || !isHeldByOthers(original, row))
      return { key: shared };
    const key = await versions.another(keyOf(shared));
    const own: Download = {
      ...original,
      key,
      listed: row === undefined,
      groups: row === undefined ? [] : [row],
      savedAs: original.savedAs?.filter(({ group }) => group === row),
      politeness: undefined,
      pausedBy: undefined,
    };
    const { chunks, ...nothingStored } = startedOver(own);
    const download = isFreed(own) ? own : changed(own, nothingStored);
    const pieces = own.given.hasPieces ? await context.store.pieces(shared) : undefined;
    const members = (row === undefined ? [] : await context.store.members(row)).filter(
      (one) => one.key === shared,
    );
    // One transaction, so that the row is never without its file. The queue keeps the original going.
    await editor.amend(
      [shared],
      ({ listed, groups }) => ({
        listed: listed && row !== undefined,
        groups: groups.filter((id) => id !== row),
      }),
      {
        writes: [{ download, pieces, ...chunks }],
        removeMembers: members,
        members: members.map((member) => ({ ...member, key })),
      },
    );
    await pauseFor(parts, editor, [shared]);
    if (!keepsBytes || isFreed(own)) return { key };
    const copy = (stored: StoredDownload, signal: AbortSignal): Promise<void> =>
      copyBytes(parts, original, stored, signal);
    return { key, copying: tasks.start(download, copy, true) };
  });
  await copying;
  return key;
}

/** Until the last chunk is copied they all count as suspect, so a copy that is cut short is compared with the server. */
async function copyBytes(
  { context: { store }, tasks }: Parts,
  original: Download,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  stored.log('Another row holds this file too, so this one goes on with a copy');
  for (const chunk of await store.chunks(original, { start: 0, end: Infinity })) {
    if (!holdsByte(original.stored, chunk.start)) continue;
    signal.throwIfAborted();
    const bytes = await store.readChunk(original, chunk.start);
    const [now] = await tasks.current([original.key]);
    if (!bytes || !holdsSameBytes(now, original)) return;
    const held = addRange(stored.download.stored, { start: chunk.start, end: chunk.end });
    const put = [{ start: chunk.start, bytes, source: chunk.source }];
    await stored.update({ stored: held, suspect: held }, { put });
  }
  if (subtractRanges(original.stored, stored.download.stored).length > 0) return;
  await stored.exclusive(({ download, commit }) => {
    const { key, generation, given, listed, groups, order, savedAs, politeness } = download;
    const own = { key, generation, given, listed, groups, order, savedAs, politeness, pausedBy: undefined };
    const { status, ...facts } = { ...original, ...own };
    return commit({ ...facts, event: { type: 'adopt', status } });
  });
}
