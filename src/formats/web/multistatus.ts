import { scanMarkup } from './markup';

/** A file or folder in a WebDAV server's answer to PROPFIND (RFC 4918, section 9.1). */
export interface DavResource {
  href: string;
  isFolder: boolean;
  size?: number;
}

export function readMultistatus(xml: string): DavResource[] {
  const resources: Partial<DavResource>[] = [];
  let text = '';
  // Each server binds the DAV: namespace to prefixes of its own choice.
  const localName = (tag: string): string => tag.slice(tag.indexOf(':') + 1);
  scanMarkup(xml, 'xml', {
    onStart(tag) {
      text = '';
      const last = resources.at(-1);
      if (localName(tag) === 'response') resources.push({});
      if (localName(tag) === 'collection' && last) last.isFolder = true;
    },
    onText: (part) => (text += part),
    onEnd(tag) {
      const last = resources.at(-1);
      // A lock's owner and token have an `href` too, further on.
      if (localName(tag) === 'href' && last) last.href ??= text.trim();
      if (localName(tag) === 'getcontentlength' && last && /^\d+$/.test(text.trim()))
        last.size = Number(text);
    },
  });
  return resources.flatMap(({ href, isFolder = false, size }) => (href ? { href, isFolder, size } : []));
}
