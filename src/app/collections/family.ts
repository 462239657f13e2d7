import { lazily, type Family } from '../family';
import type { CollectionCommands, CollectionQueries } from '../interface/collections';

export const collections: Family<CollectionCommands, CollectionQueries> = (context) => {
  const pick = lazily(async () => (await import('./commands')).collectionCommands(context));
  return {
    commands: pick('pick', 'offerFromRow', 'offerFromLinks', 'refresh'),
    queries: pick('review', 'fullReview', 'filesOfJob'),
  };
};
