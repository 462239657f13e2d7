import type { Locks } from '../lib/locks';
import type { Clock } from '../lib/waiting';
import type { CommandInput, CommandName, CommandOutput, News } from '../model/command';
import type { StorageReader } from '../storage/storage';
import type { Question } from './interface/app';

/** The one writer. A browser reaches it by messages to a worker, other hosts by direct calls. */
export interface ServicePort {
  /** A command's news comes no later than its answer. Rejects with a `ProblemError`. */
  send<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<CommandOutput<Name>>;
  onNews(listener: (news: News) => void): void;
  /** Does not start it. */
  isRunning(): Promise<boolean>;
  /** It saves each finished file without being asked. */
  savesItself: boolean;
}

/** What a host hands the app. */
export interface AppPorts {
  service: ServicePort;
  storage: StorageReader;
  ask(question: Question): Promise<boolean>;
  clock: Clock;
  locks: Locks;
}
