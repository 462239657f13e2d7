export type ExportCommands = Record<never, never>;
export type ExportQueries = Record<never, never>;
