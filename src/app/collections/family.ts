import type { Family } from '../family';
import type { CollectionCommands, CollectionQueries } from '../interface/collections';

export const collections: Family<CollectionCommands, CollectionQueries> = () => ({
  commands: {},
  queries: {},
});
