import type { Given } from '../../model/download';
import type { ListedFile } from '../../model/jobs/listing';
import { adding } from '../add/adding';
import { inheriting } from './inherit';

/** Adds links from a page as if they were pasted, so that each gets its handler and the name that its page or server gives. */
export function addLoose(picked: ListedFile[], given: Given = {}): Promise<void> {
  const links = inheriting(
    given,
    picked.map(({ url, name, headers, suppliedBy }) => ({ url, name, headers, suppliedBy })),
  );
  return adding(({ addLinks }) => addLinks(links));
}
