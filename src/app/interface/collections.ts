export type CollectionCommands = Record<never, never>;
export type CollectionQueries = Record<never, never>;
