import type { Engine } from '../../engine/engine';
import type { Performers } from '../../model/command';
import { ProblemError } from '../../model/problem';
import type { RemovalCommands } from '../../model/removal';
import { isVideo } from '../../model/jobs/group';
import type { StorageReader } from '../../storage/storage';
import { readBytes, unlessUnreadable } from '../../engine/read/read';
import { DamagedError } from '../../model/read-errors';
import { Videos } from '../../jobs/video/videos';
import { clock } from '../../hosts/browser/worker/platform';

export function createVideos(
  engine: Engine,
  storage: StorageReader,
  finishRemovals: Performers<RemovalCommands>['finishRemovals'],
  busy: (reason: string, busy: boolean) => void,
): Videos {
  return new Videos({
    clock,
    engine: { ...engine.commands, ...engine.segmentApi },
    groups: async () => (await storage.groups()).filter(isVideo),
    members: (group) => storage.members(group),
    blocked: () => storage.downloadsIn(['blocked']),
    busy: (reason, isBusy) => busy(`video ${reason}`, isBusy),

    read: (download, range) =>
      readBytes(storage, download, range).catch(async (error: unknown) => {
        unlessUnreadable(error);
        if (error instanceof DamagedError) await engine.commands.damaged(error.chunk);
        throw new ProblemError({ kind: 'storage-failed', detail: 'Stored bytes cannot be read back.' }, true);
      }),

    async finishRemoval(group) {
      const removals = (await storage.removals()).filter(({ groups }) => groups.includes(group));
      await finishRemovals({ ids: removals.map(({ id }) => id) });
    },
  });
}
