import type { Share } from '../pages/share';

/** `dl=1` gives the file, or a folder as a ZIP. The rest of the query stays: `rlkey` is what grants access. */
export const dropbox: Share = {
  hosts: /^(www\.)?dropbox\.com$/,
  fileLink(url) {
    const isShared = /^\/(scl\/f[io]|sh?)\/[^/]+\/./.test(url.pathname) || url.searchParams.get('dl') === '0';
    if (!isShared) return undefined;
    const file = new URL(url);
    file.searchParams.delete('raw');
    file.searchParams.set('dl', '1');
    return file;
  },
};
