import type { Rejected } from '../../formats/lists/link-set';
import type { FileSpec } from '../../model/download';
import type { Listing } from '../../model/jobs/listing';
import { problemOf, type Problem } from '../../model/problem';
import { send } from '../client/send';
import { openFoldersAmong } from './open-folders';
import { picking } from './picking.svelte';

const AT_ONCE = 4;

/** A download waits these out by itself, and its sentence says so. A link in the box does not. */
const PASSING: Partial<Record<Problem['kind'], string>> = {
  offline: 'this device is offline',
  'host-down': 'the host cannot be reached',
  'connection-cut': 'the connection was cut',
  stalled: 'the host does not answer',
  'rate-limited': 'the host asks for fewer requests, for up to an hour; a token in Settings raises its limit',
  'server-error': 'the host has trouble of its own',
  'relay-down': 'the relay has stopped',
};

/** Only a refused link's address goes back in the box. Its headers, name and checksum wait here. */
const refusedLinks = new Map<string, FileSpec>();

/**
 * Gives `add` the plain links at once, then the files that the others stand for. A collection opens the picker.
 * Returns the links that were refused.
 */
export async function lookUpAndAdd(
  links: FileSpec[],
  add: (files: FileSpec[]) => Promise<Rejected[]>,
  onListed?: (link: FileSpec, listing: Listing) => void,
): Promise<Rejected[]> {
  openFoldersAmong(links);
  const unclear = new Set(await send('needExpanding', { urls: links.map(({ url }) => url) }));
  const refused = await add(links.filter((_, index) => !unclear.has(index)));
  const pending = links.filter((_, index) => unclear.has(index));
  for (let from = 0; from < pending.length; from += AT_ONCE) {
    const files: FileSpec[] = [];
    const batch = pending.slice(from, from + AT_ONCE);
    for (const [index, outcome] of (await Promise.all(batch.map(lookUp))).entries()) {
      if (!('problem' in outcome)) onListed?.(batch[index] as FileSpec, outcome);
      if ('problem' in outcome) refused.push(outcome);
      else if ('file' in outcome) files.push(outcome.file);
      else picking.offer({ collection: outcome });
    }
    refused.push(...(await add(files)));
  }
  return refused;
}

async function lookUp(typed: FileSpec): Promise<Listing | Rejected> {
  const link = { ...refusedLinks.get(typed.url), ...typed };
  refusedLinks.delete(link.url);
  try {
    const listing = await send('expand', { link });
    if ('file' in listing || !(link.checksum || link.mirrors)) return listing;
    const detail =
      'This link names many files, and a checksum or mirror belongs to one. Empty those options.';
    return { text: link.url, problem: { kind: 'unusable-entry', detail } };
  } catch (error) {
    refusedLinks.set(link.url, link);
    const problem = problemOf(error);
    const cause = PASSING[problem.kind];
    const detail = `The files behind this link could not be listed: ${cause}. Press Download to try again.`;
    return { text: link.url, problem: cause ? { kind: 'unusable-entry', detail } : problem };
  }
}
