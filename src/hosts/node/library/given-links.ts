import { readImported } from '../../../formats/lists/imported-file';
import type { LinkList } from '../../../formats/lists/link-set';
import { problemOf } from '../../../model/problem';
import type { Links } from '../download/types';

/** What the links and lists say, before any host is asked. */
export function readLinks(links: Links): Pick<LinkList, 'files' | 'rejected'> {
  const lists = [links].flat().flatMap((given): Pick<LinkList, 'files' | 'rejected'>[] => {
    const { text, name } = typeof given === 'string' ? { text: given, name: undefined } : given;
    try {
      const read = readImported(text, name);
      return read.kind === 'links' ? [read] : [];
    } catch (error) {
      return [{ files: [], rejected: [{ text, problem: problemOf(error) }] }];
    }
  });
  return { files: lists.flatMap(({ files }) => files), rejected: lists.flatMap(({ rejected }) => rejected) };
}
