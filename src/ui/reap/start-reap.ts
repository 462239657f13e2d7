import { startsLikeLink, typedLink } from '../../formats/links/typed-link';
import { unusable } from '../../formats/unusable';
import { ProblemError } from '../../model/problem';
import type { Reap, ReapOptions } from '../../model/jobs/reap';
import { send } from '../client/send';
import { storage } from '../state/storage-reader';
import { rowKey } from '../state/row';
import { view } from '../state/view.svelte';

export async function startReap(typed: string, options: ReapOptions, fast: boolean): Promise<void> {
  const text = typed.trim();
  if (!text) throw unusable('Enter the address of the page to start from.');
  // Here a bare `example.org` can only be a host.
  const start = typedLink(startsLikeLink(text) || text.includes('/') ? text : `${text}/`);
  const scheme = new URL(start).protocol;
  if (!/^https?:$/.test(scheme)) throw new ProblemError({ kind: 'unsupported-scheme', scheme });
  const { id } = await send('reap', { start, options, fast });
  view.sought = rowKey('group', id);
}

/** Another run, under the reap's own options but for `changes`. */
export async function reapAgain(
  id: string,
  run: Pick<Reap, 'fast' | 'acceptsLoss'>,
  changes: Partial<ReapOptions> = {},
): Promise<void> {
  const reap = await storage.sites.reap(id);
  if (reap) await send('reap', { start: reap.start, options: { ...reap.options, ...changes }, ...run });
}
