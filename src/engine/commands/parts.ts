import type { Targets } from '../../model/command';
import type { Context } from '../context';
import type { Tasks } from '../queue/tasks';
import type { Scheduler } from '../queue/scheduler';
import type { Versions } from './versions';

/** What commands work with. */
export interface Parts {
  context: Context;
  tasks: Tasks;
  scheduler: Scheduler;
  versions: Versions;
}

/** The keys of the downloads meant, a group's files among them. */
export async function keysOfTargets({ context }: Parts, targets: Targets): Promise<string[]> {
  if (targets === 'all') return context.store.keys();
  const members = await Promise.all((targets.groups ?? []).map((group) => context.store.members(group)));
  return [...new Set([...(targets.keys ?? []), ...members.flat().map(({ key }) => key)])];
}
