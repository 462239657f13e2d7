import type { Range } from '../../lib/range';
import type { Group } from '../../model/jobs/group';
import type { StoredCookie } from '../../model/net/cookie';
import type { ChunkOwner } from '../bytes';
import type { Storage } from '../storage';
import { ChunkIndex, IN_MEMORY, type ByteKeeper, type BytesInMemory, type KeptChunk } from './chunks';
import { Records } from './records';
import { Sites } from './sites';

/** All that a storage in memory holds. A storage that is opened on it again goes on from there. */
export interface Memory<Place extends object = BytesInMemory> {
  records: Records;
  chunks: ChunkIndex<Place>;
  sites: Sites;
  cookies: Map<string, StoredCookie>;
}

export function emptyMemory(): Memory;
export function emptyMemory<Place extends object>(keeper: ByteKeeper<Place>): Memory<Place>;
export function emptyMemory(keeper: ByteKeeper<object> = IN_MEMORY): Memory<object> {
  return { records: new Records(), chunks: new ChunkIndex(keeper), sites: new Sites(), cookies: new Map() };
}

const idOf = ({ domain, path, name }: StoredCookie): string => JSON.stringify([domain, path, name]);

export function memoryStorage<Place extends object>({
  records,
  chunks,
  sites,
  cookies,
}: Memory<Place>): Storage {
  let listener: ((groups: Group[]) => void) | undefined;
  const announce = (groups: Group[]): void => listener?.(groups);
  const holding = (owner: ChunkOwner, range: Range): KeptChunk<Place>[] =>
    chunks.of(owner).filter(({ start, end }) => Math.max(start, range.start) < Math.min(end, range.end));
  return {
    ...records.reader(),
    chunks: async (owner, range) =>
      holding(owner, range).map(({ start, end, source }) => ({ start, end, source })),
    async readChunk(owner, start, into) {
      const chunk = chunks.of(owner).find((each) => each.start === start);
      return chunk && chunks.keeper.read(chunk, into);
    },
    openChunks: async (owner, range, most) => ({
      chunks: holding(owner, range)
        .slice(0, most)
        .map((chunk) => ({ start: chunk.start, end: chunk.end, read: () => chunks.keeper.read(chunk) })),
      record: records.downloads.get(owner.key),
    }),
    async commit(batch) {
      const written = await chunks.write(batch);
      // Nothing waits from here on, so no reader sees half of the batch.
      chunks.apply(batch, written);
      announce(records.apply(batch));
    },
    sites: sites.store(records.groups, announce),
    cookies: {
      all: async () => [...cookies.values()],
      async change(put, remove) {
        for (const cookie of remove) cookies.delete(idOf(cookie));
        for (const cookie of put) cookies.set(idOf(cookie), cookie);
      },
    },
    putRemoval: async (removal) => void records.removals.set(removal.id, removal),
    deleteRemoval: async (id) => void records.removals.delete(id),
    onGroups: (heard) => void (listener = heard),
  };
}
