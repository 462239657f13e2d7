import { sha256Of } from '../../lib/bytes';
import type { SiteReader } from '../sites';
import type { Database } from './database';
import { keysUnder } from './schema';

export function sitesIn(database: Database): SiteReader {
  return {
    reap: (id) => database.use((db) => db.get('reaps', id)),
    reaps: () => database.use((db) => db.getAll('reaps')),
    addresses: (id) => database.use((db) => db.getAll('addresses', keysUnder(id))),
    async body(url, sha256) {
      // Chromium keeps a large value in a file of its own, and fails the read where that file is gone.
      const bytes = await database.use((db) => db.get('bodies', [url, sha256])).catch(() => undefined);
      return bytes && (await sha256Of(bytes)) === sha256 ? bytes : undefined;
    },
  };
}
