import type { CommandInput, News, Targets } from '../../model/command';
import type { Held } from '../../model/sharing';

/** Rows of the list: downloads by key, and groups by id. */
export interface Rows {
  keys: string[];
  groups: string[];
}

/** Each asks first where stored bytes may be the only copy, and gives false if the user drew back. */
export interface ListCommands {
  /** It can be undone for a while, with `undoRemovals`. */
  remove(input: Rows): boolean;
  /** Removes, without Undo, a row whose link gave a page instead of a file, unless it has stored something since. */
  removePageRow(input: { key: string }): void;
  /** Discards what is stored of these downloads, and fetches them from the start. */
  startOver(input: { downloads: Held[] }): boolean;
  startVideoOver(input: { id: string }): boolean;
  /** Gives a download or a job another name and subfolder. Refused once its save has begun. */
  rename(input: CommandInput<'setPlace'>): void;
  /** Asks first where a link may not work again. */
  pause(input: { targets: Targets }): boolean;
}

export interface ListQueries {
  /** The whole list, as news to a copy that is empty. `news` events then keep that copy current. */
  list(input: object): News;
}

export type ListEvent =
  /** It includes the files of groups, which have no row. */
  | { kind: 'news'; news: News }
  /** The user has agreed to remove these rows, so work on them should stop. */
  | { kind: 'removing'; rows: Rows };

export type ListQuestion = DiscardQuestion | { kind: 'pause'; names: string[] };

export interface DiscardQuestion {
  kind: 'discard';
  action: 'remove' | 'start-over';
  names: string[];
  bytes: number;
  /** Some of it was handed to the browser's downloads, which do not say whether it reached the disk. */
  maybeSaved: boolean;
}
