import type { Performers } from '../model/command';
import type { App, AppEvent } from './interface/app';
import type { List } from './list/list';
import type { AppPorts } from './ports';
import type { Saver } from './saving/saver';

/** What each family of commands works with. `commands` and `queries` reach the other families. */
export interface Context extends AppPorts, App {
  /** Has the service carry out one of its own commands. */
  send: AppPorts['service']['send'];
  list: List;
  saver: Saver;
  emit(event: AppEvent): void;
}

/** Commands and queries that belong together. It is made once for each app, and any state lives inside it. */
export type Family<Commands, Queries> = (context: Context) => {
  commands: Performers<Commands>;
  queries: Performers<Queries>;
};

/**
 * Keeps a module out of a page's first load. `load` runs at the first call of any function picked from it:
 *
 *     const pick = lazily(async () => (await import('./commands')).commandsOf(context));
 *     const commands = pick('save', 'saveAll');
 */
export function lazily<Loaded extends { [Name in keyof Loaded]: (input: never) => Promise<unknown> }>(
  load: () => Promise<Loaded>,
): <Name extends keyof Loaded>(...names: Name[]) => Pick<Loaded, Name> {
  let loading: Promise<Loaded> | undefined;
  const loaded = (): Promise<Loaded> =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
  return <Name extends keyof Loaded>(...names: Name[]) =>
    Object.fromEntries(
      names.map((name) => [name, async (input: never) => (await loaded())[name](input)]),
    ) as unknown as Pick<Loaded, Name>;
}
