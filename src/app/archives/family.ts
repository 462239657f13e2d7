import { lazily, type Family } from '../family';
import type { ArchiveCommands } from '../interface/archives';

export const archives: Family<ArchiveCommands, object> = (context) => {
  const pick = lazily(async () => (await import('./commands')).archiveCommands(context));
  return { commands: pick('lookInside', 'pickMembers'), queries: {} };
};
