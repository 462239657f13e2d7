import { SvelteMap } from 'svelte/reactivity';
import type { SaveProgress } from '../../app/interface/saving';
import { on, send } from '../client/send';
import { closing } from './closing.svelte';

/** The rows that this tab or another is saving. */
class Saves {
  /** By row key. */
  readonly progress = new SvelteMap<string, SaveProgress>();
  /** Closing this tab would cut a save short. */
  busy = $state(false);

  follow(): void {
    on('save-progress', ({ key, progress }) =>
      progress ? this.progress.set(key, progress) : this.progress.delete(key),
    );
    on('save-busy', ({ busy }) => (this.busy = busy));
    on('save-closing', ({ key, bytes, closed }) => void closing.follow(key, bytes, closed));
  }

  cancel(key: string): Promise<void> {
    return send('cancelSave', { key });
  }
}

export const saves = new Saves();
