import { parseUrl } from '../../formats/links/url';

/** An API's or a relay's address, without the closing slash. Throws an error whose message says what to correct. */
export function endpointOf(text: string): string {
  const trimmed = text.trim();
  const local = /^(localhost|[\d.]+|\[.*\])(:|\/|$)/i.test(trimmed);
  const url = parseUrl(trimmed.includes('://') ? trimmed : `${local ? 'http' : 'https'}://${trimmed}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search)
    throw new Error(
      'An endpoint is a plain address, such as https://example.org. A login for it goes in a host rule.',
    );
  return (url.origin + url.pathname).replace(/\/+$/, '');
}
