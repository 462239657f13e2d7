import type { Range } from '../lib/range';

/** What a running download is doing right now. It is broadcast, never stored. */
export interface Live {
  key: string;
  groups: string[];
  /** Bytes a second over the last few seconds. */
  speed: number;
  connections: { source: number; range: Range; speed: number }[];
}

export interface LogEntry {
  at: number;
  /** Tokens and link signatures are already masked. */
  text: string;
}
