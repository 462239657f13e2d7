import { lazily, type Family } from '../family';
import type { ExportCommands, ExportQueries } from '../interface/exports';

export const exporting: Family<ExportCommands, ExportQueries> = (context) => {
  const pick = lazily(async () => (await import('./commands')).exportCommands(context));
  return {
    commands: pick('exportResults', 'exportSums', 'exportQueue', 'exportBrokenLinks'),
    queries: pick('links'),
  };
};
