import type { Commands as ServiceCommands, Performers } from '../../model/command';
import type { AddingCommands, AddingQueries } from './adding';
import type { ArchiveCommands } from './archives';
import type { CollectionCommands, CollectionQueries } from './collections';
import type { ExportCommands, ExportQueries } from './exports';
import type { ListCommands, ListEvent, ListQueries, ListQuestion } from './list';
import type { PlayingCommands } from './playing';
import type { SavingCommands, SavingEvent, SavingNotice, SavingQueries, SavingQuestion } from './saving';
import type { SiteCommands, SiteQueries } from './sites';
import type { Problem } from '../../model/problem';

/** The commands that the app carries out itself, where the user is. */
export type OwnCommands = ListCommands &
  AddingCommands &
  SavingCommands &
  PlayingCommands &
  ExportCommands &
  CollectionCommands &
  ArchiveCommands &
  SiteCommands;

/** One of the app's own commands takes the place of the service's of the same name. */
export type Commands = OwnCommands & Omit<ServiceCommands, keyof OwnCommands | 'removeSoon'>;

/** A query changes nothing. */
export type Queries = ListQueries &
  AddingQueries &
  SavingQueries &
  ExportQueries &
  CollectionQueries &
  SiteQueries;

/** Something that needs the user's yes. Each front end has its own words for it. */
export type Question = ListQuestion | SavingQuestion;

/** Something to tell the user that is no command's answer and belongs to no row. */
export type Notice = { kind: 'problem'; problem: Problem } | SavingNotice;

export type AppEvent = ListEvent | SavingEvent | { kind: 'notice'; notice: Notice };

/** Everything that a user can ask. Commands and queries reject with a `ProblemError`. */
export interface App {
  commands: Performers<Commands>;
  queries: Performers<Queries>;
  /** Returns what ends the subscription. */
  subscribe(listener: (event: AppEvent) => void): () => void;
}
