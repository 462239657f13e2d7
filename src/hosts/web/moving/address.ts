// Chromium protects the storage of a site that it knows by a domain or an IP address, and `localhost` is neither.
import { openDB } from 'idb';
import { COMMAND_HEADER } from '../../../model/net/relay';
import { IS_CHROMIUM } from '../../../ui/client/browser';
import { LOST, UNSAVED } from '../../browser/page/storage-loss.svelte';

/** Over https there is nowhere to go: the certificate may not cover the other name. */
export const cannotBeProtected =
  IS_CHROMIUM && location.hostname === 'localhost' && location.protocol === 'http:';
/** Set once every download has left. Settings that yielded, and the handles of folders, may remain. */
export const MOVED = 'keepbytes-moved';
const DECIDE_WITHIN_MS = 5000;

/** The link at the same port of another host name. */
export function at(hostname: 'localhost' | '127.0.0.1', link = location.href): URL {
  return Object.assign(new URL(link, location.href), { hostname });
}

/** Only the `keepbytes` command is known to serve the same app under both names. */
export async function isServedByCommand(): Promise<boolean> {
  const response = await fetch('./', { method: 'HEAD', cache: 'no-store' }).catch(() => undefined);
  return response?.headers.has(COMMAND_HEADER) ?? false;
}

async function holdsRecords(name: string, stores?: string[]): Promise<boolean> {
  const db = await openDB(name);
  try {
    const names = [...db.objectStoreNames].filter((store) => stores?.includes(store) ?? true);
    const keys = await Promise.all(names.map((store) => db.getAllKeys(store, null, 1)));
    return keys.some(({ length }) => length > 0);
  } finally {
    db.close();
  }
}

async function mayLeave(): Promise<boolean> {
  // The page has a loss to report.
  if (localStorage.getItem(LOST) ?? localStorage.getItem(UNSAVED)) return false;
  const hasMoved = localStorage.getItem(MOVED) !== null;
  for (const { name } of await indexedDB.databases())
    if (
      name?.startsWith('keepbytes') &&
      (await holdsRecords(name, hasMoved ? ['downloads', 'bundles', 'groups'] : undefined))
    )
      return false;
  // An installed app would leave its own window.
  return hasMoved || (!matchMedia('(display-mode: standalone)').matches && isServedByCommand());
}

/** Starts the app here, or sends someone who has nothing stored here to the address that can be protected. */
export async function startOrLeave(start: () => void): Promise<void> {
  if (!cannotBeProtected) return start();
  // An open frame holds back `load`, so a script that waits for that finds the page where it will stay.
  const frame = Object.assign(document.createElement('iframe'), { hidden: true });
  document.body.append(frame);
  frame.contentDocument?.open();
  const tooLate = new Promise((resolve) => setTimeout(resolve, DECIDE_WITHIN_MS, false));
  if (await Promise.race([mayLeave().catch(() => false), tooLate])) return location.replace(at('127.0.0.1'));
  frame.contentDocument?.close();
  frame.remove();
  start();
}
