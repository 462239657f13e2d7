import { isPageName } from '../../formats/files/body-kind';
import { fileNameOf } from '../../formats/files/file-name';
import { folderByRules } from '../../formats/files/folder-rules';
import type { Settings } from '../../model/settings';
import { digestsOf, duplicatesOf, storedDigestsOf } from '../../formats/http/reply-headers';
import { withExtension } from '../../formats/files/type-extension';
import { isVagueName } from '../../model/vague-name';
import { strongest } from '../../model/checksum';
import { currentLink } from '../../model/sources';
import type { Changes, Download } from '../../model/download';
import type { Reply } from '../ports';

const MOST_DUPLICATES = 8;

/** What the first reply adds to a download: its name, and any checksum and mirrors that the host publishes. */
export function learnFromFirstReply(download: Download, reply: Reply, { sorting }: Settings): Changes {
  const learned: Changes = {};
  if (!download.given.name)
    learned.name = withExtension(nameOf(download, reply), reply.header('content-type'));
  if (download.listed && learned.name && learned.name !== download.name)
    learned.sortedInto = folderByRules(sorting, { ...download, name: learned.name });
  // A digest header describes the encoded bytes, which are not always the ones that arrive.
  const digest = reply.header('content-encoding')
    ? undefined
    : strongest([...digestsOf((name) => reply.header(name)), ...storedDigestsOf(reply)]);
  if (digest) learned.publishedChecksum = { ...digest, from: 'header' };
  const duplicates = duplicatesOf(reply.header('link') ?? '', reply.url)
    .filter((url) => /^(https?|ftp):/.test(url) && !download.sources.some((source) => source.url === url))
    .slice(0, MOST_DUPLICATES);
  const { url: link, suppliedBy = link, clickedOn } = download.sources[0]!;
  if (duplicates.length)
    learned.sources = [...download.sources, ...duplicates.map((url) => ({ url, suppliedBy, clickedOn }))];
  return learned;
}

function nameOf(download: Download, reply: Reply): string {
  const { name } = download;
  const disposition = reply.header('content-disposition');
  if (disposition) return fileNameOf(currentLink(download).url, disposition);
  const redirected = fileNameOf(reply.url);
  const wasOnlyPage = isPageName(name) && !isPageName(redirected);
  return (isVagueName(name) || wasOnlyPage) && !isVagueName(redirected) ? redirected : name;
}
