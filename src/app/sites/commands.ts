import { startOf } from '../../formats/links/start-address';
import type { Performers } from '../../model/command';
import type { Context } from '../family';
import type { SiteCommands, SiteQueries } from '../interface/sites';
import { readReport } from './report';
import { rescan } from './rescan';

export function siteCommands(context: Context): Performers<SiteCommands & SiteQueries> {
  const { storage, destinations, send, emit } = context;
  return {
    async startReap({ start, options, fast }) {
      const { id } = await send('reap', { start: startOf(start.trim()), options, fast });
      emit({ kind: 'job-started', job: id });
      return id;
    },

    async rescan(input) {
      const folder = await destinations.pickFolder();
      if (folder) await rescan(context, folder, input);
      return folder !== undefined;
    },

    siteReport: ({ id }) => readReport(storage, id),

    async siteOffers({ id }) {
      return (await storage.sites.addresses(id)).flatMap(({ outcome, url }) =>
        outcome === 'listed' ? url : [],
      );
    },
  };
}
