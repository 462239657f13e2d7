import type { Share } from '../pages/share';

/** A file's page is `/GROUP/…/PROJECT/-/blob/REF/PATH`. The raw address also gives what Git LFS holds. */
export const gitLab: Share = {
  // It runs on any host, and nothing else has such links.
  hosts: /./,
  fileLink(url) {
    const raw = url.pathname.replace('/-/blob/', '/-/raw/');
    return raw === url.pathname ? undefined : new URL(url.origin + raw + url.search);
  },
};
