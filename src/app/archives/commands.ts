import { unusable } from '../../formats/unusable';
import { listArchive, type Asking } from '../../jobs/archive/listing';
import { KiB } from '../../lib/bytes';
import { gapsIn, unionOf } from '../../lib/range';
import type { Performers } from '../../model/command';
import { isFreed } from '../../model/download';
import { archiveIdOf } from '../../model/jobs/archive';
import { ChangedError } from '../../model/read-errors';
import type { Context } from '../family';
import type { ArchiveCommands } from '../interface/archives';
import { takeFailure } from '../saving/failure';

/** Fetching a gap this small between two members costs less than another request. */
const NEIGHBOURS = 32 * KiB;

export function archiveCommands(context: Context): Performers<ArchiveCommands> {
  const { storage, send, subscribe, emit, list, clock } = context;
  return {
    async lookInside({ key, signal }) {
      await list.open();
      const [download] = await storage.downloads([key]);
      if (!download || isFreed(download))
        throw unusable('This ZIP is no longer stored. Open the saved file, or download it again.');
      const by = `directory ${clock.random()}`;
      const asking: Asking = {
        storage,
        signal,
        ask: (ranges) => send('askRanges', { key, by, ranges }),
        onChange: (_key, listener) => subscribe((event) => event.kind === 'news' && listener()),
      };
      return listArchive(asking, download).catch(async (error: unknown) => {
        const { failure } = await takeFailure(context, error);
        if (error instanceof ChangedError || failure === 'damaged')
          throw unusable('The ZIP’s stored bytes changed while it was being read. Look inside it again.');
        throw error;
      });
    },

    async pickMembers({ listing: { key, fetching, digest, members, directory }, picked }) {
      const indexes = new Set(picked.map(({ index }) => index));
      const earlier = (await storage.groups()).find(({ id }) => id === archiveIdOf(key));
      if (
        earlier?.kind === 'archive' &&
        earlier.status.state !== 'saved' &&
        earlier.selection.digest === digest
      )
        for (const { start, end } of earlier.selection.members)
          for (let index = start; index < end; index++) indexes.add(index);
      const all = members.filter(({ index }) => indexes.has(index));
      const apart = unionOf([...all, ...directory]);
      const between = gapsIn(apart, { start: apart[0]?.start ?? 0, end: apart.at(-1)?.end ?? 0 });
      const job = await send('addArchive', {
        key,
        fetching,
        selection: { digest, members: unionOf(all.map(({ index }) => ({ start: index, end: index + 1 }))) },
        ranges: unionOf([...apart, ...between.filter(({ start, end }) => end - start <= NEIGHBOURS)]),
        size: all.reduce((sum, { size }) => sum + size, 0),
      });
      emit({ kind: 'job-started', job });
      return job;
    },
  };
}
