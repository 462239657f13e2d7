import type { Range } from '../lib/range';

/** What a running download is doing right now. It is broadcast, never stored. */
export interface Live {
  key: string;
  groups: string[];
  /** Bytes a second over the last few seconds. */
  speed: number;
  connections: { source: number; range: Range; speed: number }[];
  /** Its link refuses further requests, so stopping it may lose the rest of the file. */
  mayNotResume?: boolean;
}

export interface LogEntry {
  at: number;
  /** Tokens and link signatures are already masked. */
  text: string;
}
