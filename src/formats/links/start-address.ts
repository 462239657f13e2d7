import { ProblemError } from '../../model/problem';
import { unusable } from '../unusable';
import { startsLikeLink, typedLink } from './typed-link';

export function startOf(text: string): string {
  if (!text) throw unusable('Enter the address of the page to start from.');
  // Here a bare `example.org` can only be a host.
  const start = typedLink(startsLikeLink(text) || text.includes('/') ? text : `${text}/`);
  const scheme = new URL(start).protocol;
  if (!/^https?:$/.test(scheme)) throw new ProblemError({ kind: 'unsupported-scheme', scheme });
  return start;
}
