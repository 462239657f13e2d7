export type SavingCommands = Record<never, never>;
export type SavingQueries = Record<never, never>;

// Each is a union of objects with a `kind`, and includes those of exports and collections.
export type SavingEvent = never;
export type SavingQuestion = never;
export type SavingNotice = never;
