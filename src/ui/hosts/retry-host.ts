import type { Download } from '../../model/download';
import { send } from '../client/send';
import { library } from '../state/library.svelte';

/** Retries a download, its groups, and every other that has the very same problem. */
export function retryAlike({ url, groups, status: { problem } }: Download): Promise<void> {
  const same = JSON.stringify(problem);
  const alike = [...library.downloads.values()].filter(
    (other) => JSON.stringify(other.status.problem) === same,
  );
  const urls = [...new Set([url, ...alike.map((other) => other.url)])];
  return send('resume', { targets: { urls, groups }, only: 'failing' });
}
