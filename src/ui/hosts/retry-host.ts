import type { Download } from '../../model/download';
import { send } from '../client/send';
import { library } from '../state/library.svelte';

/** Retries a download, its groups, and every other that has the very same problem. */
export function retryAlike({ key, groups, status: { problem } }: Download): Promise<void> {
  const same = JSON.stringify(problem);
  const alike = [...library.downloads.values()].filter(
    (other) => JSON.stringify(other.status.problem) === same,
  );
  const keys = [...new Set([key, ...alike.map((other) => other.key)])];
  return send('resume', { targets: { keys, groups }, only: 'failing' });
}
