// Version 2 called a download's key `url`. A store's key path cannot be changed, so those stores are made anew.
import type { Upgrade } from './reap-version-1';

const withKey = ({ url, ...rest }: { url: string }): { key: string } => ({ ...rest, key: url });
const withKeys = ({ urls, ...rest }: { urls: string[] }): { keys: string[] } => ({ ...rest, keys: urls });

export async function renameKeys(transaction: Upgrade): Promise<void> {
  const downloads = await remade(transaction, 'downloads', 'key');
  downloads.createIndex('state', 'status.state');
  downloads.createIndex('row', 'row');
  downloads.createIndex('work', 'work');
  await remade(transaction, 'members', ['group', 'key', 'path']);
  for await (const cursor of transaction.objectStore('bundles'))
    await cursor.update(cursor.value.map(withKey));
  for await (const cursor of transaction.objectStore('removals'))
    await cursor.update({ ...withKeys(cursor.value), paused: withKeys(cursor.value.paused) });
}

async function remade(
  transaction: Upgrade,
  name: string,
  keyPath: string | string[],
): Promise<ReturnType<Upgrade['db']['createObjectStore']>> {
  const records = await transaction.objectStore(name).getAll();
  transaction.db.deleteObjectStore(name);
  const store = transaction.db.createObjectStore(name, { keyPath });
  await Promise.all(records.map((record) => store.put(withKey(record))));
  return store;
}
