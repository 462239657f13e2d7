import { keyOf } from '../../model/link';
import type { Collection, ListedFile } from '../../model/jobs/listing';
import { leftOutOf, type ListingChanges } from '../../model/jobs/listing-changes';
import type { Picks } from '../../storage/written';
import { mayDropBytes } from '../may-destroy';

export interface Update {
  picks: Picks;
  /** Paths whose stored version leaves the group. */
  drop: string[];
}

/** What follows when the user, who was shown `changes`, confirms `picked`. */
export function planUpdate(
  earlier: Picks,
  collection: Pick<Collection, 'files' | 'leftOut'>,
  changes: ListingChanges,
  picked: readonly ListedFile[],
): Update {
  const ticked = new Set(picked.map(({ path }) => path));
  const drop = (['changed', 'gone', 'unread'] as const).flatMap((change) =>
    changes[change].filter((path) => mayDropBytes({ kind: 'update', change, picked: ticked.has(path) })),
  );
  const dropped = new Set(drop);
  const files = new Map(
    [...earlier.files.filter(({ path }) => !dropped.has(path)), ...picked].map(
      ({ url, path, size, checksum }) => [path, { url: keyOf(url), path, size, checksum }],
    ),
  );
  const listed = new Set(collection.files.map(({ path }) => path));
  const isLeftOut = leftOutOf(collection);
  // What an earlier update has yet to delete may be back, or out of sight.
  const stillGone = earlier.gone.filter((path) => !listed.has(path) && !isLeftOut(path));
  const declined = new Set([...listed, ...(earlier.declined ?? []).filter(isLeftOut)]);
  return {
    drop,
    picks: {
      files: [...files.values()],
      gone: [...new Set([...stillGone, ...changes.gone])],
      declined: [...declined].filter((path) => !files.has(path)),
    },
  };
}
