import { Mutex } from '../../../lib/waiting';
import { call } from '../calls';

/** Opening the document takes longer than saving a small file, so it stays for the next one. */
const LINGER_MS = 5000;

const mutex = new Mutex();
let users = 0;
let closing: ReturnType<typeof setTimeout> | undefined;

/** Firefox's background is a page, and makes the URL itself. Chromium's is a worker, and needs a hidden document. */
export async function withBlobUrl<T>(blob: Blob, use: (url: string) => Promise<T>): Promise<T> {
  if (!chrome.offscreen) {
    const url = URL.createObjectURL(blob);
    return use(url).finally(() => URL.revokeObjectURL(url));
  }
  return withHiddenDocument(async () => {
    const url = await call('createUrl', blob);
    return use(url).finally(() => call('revokeUrl', url));
  });
}

export async function withHiddenDocument<T>(work: () => Promise<T>): Promise<T> {
  users++;
  clearTimeout(closing);
  try {
    await mutex.run(openDocument);
    return await work();
  } finally {
    if (--users === 0) closing = setTimeout(() => mutex.run(chrome.offscreen.closeDocument), LINGER_MS);
  }
}

async function openDocument(): Promise<void> {
  if (await chrome.offscreen.hasDocument()) return;
  const justification = 'Gives files to the browser’s downloads.';
  await chrome.offscreen.createDocument({ url: 'offscreen.html', reasons: ['BLOBS'], justification });
}
