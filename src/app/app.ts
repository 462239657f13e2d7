import type { CommandName, Performers } from '../model/command';
import { adding } from './adding/family';
import { archives } from './archives/family';
import { collections } from './collections/family';
import { exporting } from './exports/family';
import type { Context } from './family';
import type { App, AppEvent, OwnCommands, Queries } from './interface/app';
import { listing } from './list/family';
import { List } from './list/list';
import { playing } from './playing/family';
import type { AppPorts } from './ports';
import { saving } from './saving/family';
import { Saver } from './saving/saver';
import { sites } from './sites/family';

/** The half of the program that runs where the user is. The other half is the service, which alone writes records. */
export function createApp(ports: AppPorts): App {
  const listeners = new Set<(event: AppEvent) => void>();
  const emit = (event: AppEvent): void => [...listeners].forEach((listener) => listener(event));
  const send: Context['send'] = (name, input) => ports.service.send(name, input);
  // Both are filled below, since each family may call the others.
  const [own, queries] = [{} as Performers<OwnCommands>, {} as Performers<Queries>];
  const app: App = {
    commands: new Proxy(own as App['commands'], {
      get: (_, name) => Reflect.get(own, name) ?? ((input: never) => send(name as CommandName, input)),
    }),
    queries,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const list = new List(ports, (news) => emit({ kind: 'news', news }));
  const saver = new Saver({ ...ports, list, emit });
  const context: Context = { ...ports, ...app, send, list, saver, emit };
  for (const family of [listing, adding, saving, exporting, collections, playing, archives, sites]) {
    const made = family(context);
    Object.assign(own, made.commands);
    Object.assign(queries, made.queries);
  }
  return app;
}
