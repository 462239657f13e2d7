import { unusable } from '../../formats/unusable';
import type { Performers } from '../../model/command';
import type { LeftOut } from '../../model/jobs/commands';
import type { CollectionGroup } from '../../model/jobs/group';
import type { HandlerCommands } from '../../model/jobs/listing';
import type { JobDriver } from '../driver';

/** A collection's files are all listed before it is added, so only its downloads run. */
export function createCollectionDriver(
  expand: Performers<HandlerCommands>['expand'],
): JobDriver<CollectionGroup> {
  const nothing = async (): Promise<void> => undefined;
  return {
    run: nothing,
    pause: nothing,
    resume: nothing,
    stop: nothing,
    remove: (_ids, deleteRecords) => deleteRecords(),

    async refresh({ id, link }) {
      // Some folders are known as such only by their index page.
      for (const asPage of [false, true]) {
        const listing = await expand({ link, asPage });
        if ('files' in listing && listing.id === id && !listing.loose) return listing;
      }
      throw unusable('The link no longer leads to these files. Add them again from where they came.');
    },

    leftOut: async ({ leftOut = [], selection: { declined = [] } }) => [
      ...leftOut.map(({ path, reason }): LeftOut => ({ name: path, reason: 'withheld', detail: reason })),
      ...declined.map((name): LeftOut => ({ name, reason: 'declined' })),
    ],
  };
}
