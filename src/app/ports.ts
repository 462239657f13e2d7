import type { Locks } from '../lib/locks';
import type { Clock } from '../lib/waiting';
import type { CommandInput, CommandName, CommandOutput, News } from '../model/command';
import type { StorageReader } from '../storage/storage';
import type { Destinations } from '../save/destinations';
import type { Additions } from '../storage/additions';
import type { Question } from './interface/app';
import type { SaveProgress } from './interface/saving';

/** The one writer. A browser reaches it by messages to a worker, other hosts by direct calls. */
export interface ServicePort {
  /** A command's news comes no later than its answer. Rejects with a `ProblemError`. */
  send<Name extends CommandName>(name: Name, input: CommandInput<Name>): Promise<CommandOutput<Name>>;
  onNews(listener: (news: News) => void): void;
  /** It has sent its first news, and still runs. Does not start it. */
  isRunning(): Promise<boolean>;
  /** It saves each finished file without being asked. */
  savesItself: boolean;
}

/** How far a row's save has come, or without `progress`, that the user has cancelled it. */
interface SaveMessage {
  key: string;
  progress?: SaveProgress;
}

/** The other apps on the same storage, such as a browser's other tabs. */
interface Peers {
  post(message: SaveMessage): void;
  onMessage(listener: (message: SaveMessage) => void): void;
}

/** What a host hands the app. */
export interface AppPorts {
  service: ServicePort;
  storage: StorageReader;
  destinations: Destinations;
  additions: Additions;
  ask(question: Question): Promise<boolean>;
  clock: Clock;
  locks: Locks;
  peers?: Peers;
}
