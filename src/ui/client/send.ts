import type { AppEvent, Commands, Queries } from '../../app/interface/app';
import { host } from './host';

type Performer<Input, Output> = (input: Input) => Promise<Output>;

/** Has the app carry out a command, and rejects with a `ProblemError` when it refuses. `input` must not be `$state`. */
export function send<Name extends keyof Commands>(
  name: Name,
  input: Parameters<Commands[Name]>[0],
): Promise<ReturnType<Commands[Name]>> {
  return (host.app.commands[name] as Performer<typeof input, ReturnType<Commands[Name]>>)(input);
}

export function query<Name extends keyof Queries>(
  name: Name,
  input: Parameters<Queries[Name]>[0],
): Promise<ReturnType<Queries[Name]>> {
  return (host.app.queries[name] as Performer<typeof input, ReturnType<Queries[Name]>>)(input);
}

/** Listens for one kind of event. Returns what ends the listening. */
export function on<Kind extends AppEvent['kind']>(
  kind: Kind,
  listener: (event: Extract<AppEvent, { kind: Kind }>) => void,
): () => void {
  return host.app.subscribe((event) => {
    if (event.kind === kind) listener(event as Extract<AppEvent, { kind: Kind }>);
  });
}

/** Has whatever waits try again now. What keeps the engine from waking shows on the downloads, or on the next command. */
export function wake(): void {
  send('wake', {}).catch(console.warn);
}
