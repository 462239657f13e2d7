import { startsLikeLink, typedLink } from '../../formats/links/typed-link';
import { unusable } from '../../formats/unusable';
import type { Performers } from '../../model/command';
import { ProblemError } from '../../model/problem';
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

export function startOf(text: string): string {
  if (!text) throw unusable('Enter the address of the page to start from.');
  // Here a bare `example.org` can only be a host.
  const start = typedLink(startsLikeLink(text) || text.includes('/') ? text : `${text}/`);
  const scheme = new URL(start).protocol;
  if (!/^https?:$/.test(scheme)) throw new ProblemError({ kind: 'unsupported-scheme', scheme });
  return start;
}
