import { sha256Of, type Bytes } from '../../lib/bytes';
import type { Reap } from '../../model/jobs/reap';
import type { Address } from '../../model/jobs/reap-address';
import type { Reader } from './reads';
import { keysUnder } from './schema';

export function readReap(database: Reader, id: string): Promise<Reap | undefined> {
  return database.use((db) => db.get('reaps', id));
}

/** In the order of their URLs. */
export function readAddresses(database: Reader, id: string): Promise<Address[]> {
  return database.use((db) => db.getAll('addresses', keysUnder(id)));
}

/** A page or small file; undefined where it is missing or no longer has its hash. */
export async function readBody(database: Reader, url: string, sha256: string): Promise<Bytes | undefined> {
  // Chromium keeps a large value in a file of its own, and fails the read where that file is gone.
  const bytes = await database.use((db) => db.get('bodies', [url, sha256])).catch(() => undefined);
  return bytes && (await sha256Of(bytes)) === sha256 ? bytes : undefined;
}
