import type { Engine } from '../../engine/engine';
import type { Performers } from '../../model/command';
import { ProblemError } from '../../model/problem';
import type { RemovalCommands } from '../../model/removal';
import { isVideo } from '../../model/jobs/group';
import type { Database } from '../../storage/idb/database';
import { readGroups, readInStates, readMembers, readRemovals } from '../../storage/idb/reads';
import { readBytes } from '../../storage/idb/stored-bytes';
import { Videos } from '../../jobs/video/videos';
import { clock } from '../../hosts/browser/worker/platform';

export function createVideos(
  engine: Engine,
  database: Database,
  finishRemovals: Performers<RemovalCommands>['finishRemovals'],
  busy: (reason: string, busy: boolean) => void,
): Videos {
  return new Videos({
    clock,
    engine: { ...engine.commands, ...engine.segmentApi },
    groups: async () => (await readGroups(database)).filter(isVideo),
    members: (group) => readMembers(database, group),
    blocked: () => readInStates(database, ['blocked']),
    busy: (reason, isBusy) => busy(`video ${reason}`, isBusy),

    async read(download, range) {
      const read = await readBytes(database, download, range);
      if (read instanceof Uint8Array) return read;
      await engine.commands.damaged(read);
      throw new ProblemError({ kind: 'storage-failed', detail: 'Stored bytes cannot be read back.' }, true);
    },

    async finishRemoval(group) {
      const removals = (await readRemovals(database)).filter(({ groups }) => groups.includes(group));
      await finishRemovals({ ids: removals.map(({ id }) => id) });
    },
  });
}
