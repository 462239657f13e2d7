import { parseUrl } from '../links/url';
import { unusable } from '../unusable';

/** One of a reap's further hosts, from a name or a link as typed. */
export function hostPatternOf(word: string): string {
  const wildcard = word.startsWith('*.') ? '*.' : '';
  const bare = word.slice(wildcard.length);
  const host = parseUrl(bare.includes('://') ? bare : `https://${bare}`)?.host;
  if (!host) throw unusable(`“${word}” is not a host. List names such as cdn.example.org or *.example.org.`);
  return wildcard + host;
}
