import { lazily, type Family } from '../family';
import type { SiteCommands, SiteQueries } from '../interface/sites';

export const sites: Family<SiteCommands, SiteQueries> = (context) => {
  const pick = lazily(async () => (await import('./commands')).siteCommands(context));
  return { commands: pick('startReap', 'rescan'), queries: pick('siteReport', 'siteOffers') };
};
