import { expectedPath } from '../../formats/files/file-place';
import { linkToShare } from '../../formats/links/link-secrets';
import type { LinkList } from '../../formats/lists/link-set';
import { unusable } from '../../formats/unusable';
import { pathOf, type Download } from '../../model/download';
import { MASK } from '../../model/link';
import { WORKING_STATES } from '../../model/status';
import { heldOf } from '../../model/sharing';
import type { Context } from '../family';
import { counted } from '../../text/units';

const MASKED = unusable(
  'Part of this link was masked when it was exported, and no unfinished download has it. Paste the whole link in its place.',
).problem;

/** Retries the rows of exported results that are still in the list, under their whole links. Returns the others. */
export async function retryFailures(
  { storage, additions, send }: Context,
  results: LinkList,
): Promise<LinkList> {
  const known = new Map<string, Download[]>();
  const failing = await storage.downloadsIn([...WORKING_STATES, 'blocked', 'paused']);
  // A share link stands in the results as it was given, and not as the file's link that it led to.
  const givenAs = new Map(
    (await additions.all()).flatMap(({ links }) =>
      links.flatMap((given) => (typeof given === 'string' ? [] : [[given.row, given.link] as const])),
    ),
  );
  for (const download of failing)
    for (const link of new Set([download.key, givenAs.get(download.key) ?? download.key].map(linkToShare)))
      (known.get(link) ?? known.set(link, []).get(link))?.push(download);
  const rest = {
    ...results,
    given: undefined,
    files: [] as LinkList['files'],
    rejected: [...results.rejected],
  };
  const retried = new Set<Download>();
  for (const file of results.files) {
    // Links that differ only in what is masked are told apart by their paths.
    const paths = new Set([expectedPath(file), ...(file.copies ?? [])]);
    const candidates = known.get(file.url) ?? [];
    const named = candidates.filter((download) => paths.has(pathOf(download)));
    for (const download of named.length > 0 ? named : candidates) retried.add(download);
    if (candidates.length > 0) continue;
    if (file.url.includes(MASK)) rest.rejected.push({ text: file.url, problem: MASKED });
    else rest.files.push(file);
  }
  const isMismatch = ({ status }: Download): boolean => status.problem?.kind === 'checksum-mismatch';
  await send('resume', {
    targets: { keys: [...retried].filter((download) => !isMismatch(download)).map(({ key }) => key) },
  });
  for (const download of [...retried].filter(isMismatch)) await send('repair', heldOf(download));
  return retried.size > 0
    ? { ...rest, notes: [`Trying ${counted(retried.size, 'download')} again.`, ...rest.notes] }
    : rest;
}
