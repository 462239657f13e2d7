import type { Address, Outcome, Reap } from '../model/reap';
import type { Reader } from './reads';
import { keysUnder } from './schema';

export function readReap(database: Reader, id: string): Promise<Reap | undefined> {
  return database.use((db) => db.get('reaps', id));
}

/** In the order of their URLs. */
export function readAddresses(database: Reader, id: string): Promise<Address[]> {
  return database.use((db) => db.getAll('addresses', keysUnder(id)));
}

export function readByOutcome(
  database: Reader,
  id: string,
  outcome: Outcome,
  most?: number,
): Promise<Address[]> {
  return database.use((db) => db.getAllFromIndex('addresses', 'outcome', [id, outcome], most));
}
