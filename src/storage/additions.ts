import type { Addition } from '../model/addition';

/** The links that the user gave, so that the results can account for each. */
export interface Additions {
  /** One without links is not kept. */
  add(addition: Addition): Promise<void>;
  /** Oldest first. */
  all(): Promise<Addition[]>;
  /** Forgets the links of removed rows. */
  forget(removed: ReadonlySet<string> | 'all'): Promise<void>;
}
