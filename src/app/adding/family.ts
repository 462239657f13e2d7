import { lazily, type Context, type Family } from '../family';
import type { AddingCommands, AddingQueries } from '../interface/adding';

export const adding: Family<AddingCommands, AddingQueries> = (context) => {
  forgetRemovedLinks(context);
  const pick = lazily(async () => (await import('./commands')).addingCommands(context));
  return {
    commands: pick('addText', 'addLinks', 'addPicked', 'addCourse', 'setTypedChecksum'),
    queries: { checksumLists: () => context.storage.checksumOrigins() },
  };
};

/** A removed row's link leaves the record of what was given. */
function forgetRemovedLinks({ subscribe, list, additions }: Context): void {
  subscribe((event) => {
    if (event.kind !== 'news') return;
    const { removed, removedGroups } = event.news;
    // A playlist's download gives way to a video of the same id.
    const gone = [...removed, ...removedGroups].filter(
      (id) => !list.downloads.has(id) && !list.groups.has(id),
    );
    if (gone.length > 0)
      void additions.forget(list.downloads.size + list.groups.size === 0 ? 'all' : new Set(gone));
  });
}
