import { SvelteSet } from 'svelte/reactivity';

/** What is open or picked on the page. Rows keep it here, since a long list discards those out of sight. */
class View {
  tab = $state('files');
  settingsOpen = $state(false);
  helpOpen = $state(false);
  /** The key of the row whose Details are open. */
  detailed = $state<string>();
  /** By row key. */
  readonly selected = new SvelteSet<string>();
  /** The download that is asking for its new link. */
  replacing = $state<string>();
  /** The row that the list should bring into sight. */
  sought = $state<string>();
}

export const view = new View();

export function toggle(set: Set<string>, key: string): void {
  if (!set.delete(key)) set.add(key);
}
