import type { Settings } from '../../../model/settings';
import { change } from '../../../ui/settings/change';
import { library } from '../../../ui/state/library.svelte';

export function changeTakeOver(changes: Partial<Settings['takeOver']>): Promise<void> {
  return change({ takeOver: { ...library.settings.takeOver, ...changes } });
}
