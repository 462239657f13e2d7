// The tab at localhost, during a move.
import type { IDBPDatabase } from 'idb';
import { openCollections, openWrittenFiles } from '../../../storage/idb/written';
import { inPages, moveOut, NotStored, type Outcome } from '../../../storage/idb/move/departure';
import { entriesIn } from '../../../storage/idb/move/owners';
import { textToShare } from '../../../formats/links/link-secrets';
import { counted, someOf } from '../../../text/units';
import { withEngineStopped, type Answer, type Calls } from './sides';
import { openRemembered } from '../../browser/saving/folder-store';

const LOOK_EVERY_MS = 250;
const CLOSED = 'The other tab was closed.';

/** Resolves with the words for what stayed, if anything did. */
export async function sendAll(
  tab: Window,
  port: MessagePort,
  onProgress: (share: number) => void,
): Promise<string | undefined> {
  const there = callsOver(port, tab);
  addEventListener('pagehide', () => port.postMessage(['end', '']));
  const left = await withEngineStopped(async (db) => {
    if ((await there.version()) !== db.version)
      throw new Error('This tab runs an older version. Update it first.');
    const collections = (await openCollections()) as unknown as IDBPDatabase;
    for (const store of ['subfolders', 'picks'])
      await inPages(entriesIn(collections, store), there.addCollections);
    const written = (await openWrittenFiles()) as unknown as IDBPDatabase;
    await inPages(entriesIn(written, 'files'), there.addWritten);
    return wordsFor(await moveOut(db, there, onProgress));
  }).catch(
    (error: Error) => `The move was cut short. ${error.message} What has not moved is still at localhost.`,
  );
  // The browser lets no folder's permission pass to another address.
  const folders =
    (await (await openRemembered()).count('folders')) > 0 ? ' Choose the folders to save to once more.' : '';
  port.postMessage(['end', (left ?? 'Your downloads and settings are here now.') + folders]);
  return left;
}

function wordsFor({ alreadyThere: { rows, links }, failures }: Outcome): string | undefined {
  const sentences = [
    links.length > 0 &&
      `${counted(rows.length, 'download')} stayed at localhost (${someOf(rows)}), since 127.0.0.1 already has ${someOf(links.map(linkIn))}. ` +
        'Save what stayed and remove it, or remove at 127.0.0.1 each row that has such a link, saved or not. Once Undo has gone, move again.',
    failures.length > 0 &&
      `${counted(failures.length, 'download')} stayed at localhost, and could not be stored at 127.0.0.1: ${failures[0]}`,
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

/** A job's id may have its kind before its link. */
const linkIn = (owner: string): string => textToShare(owner.replace(/^(\w+[: ])+(?=\w+:\/\/)/, ''));

/** One call at a time. */
function callsOver(port: MessagePort, tab: Window): Calls {
  let isGone = false;
  let hear: ((answer: Answer) => void) | undefined;
  port.onmessage = ({ data }: MessageEvent<Answer>) => {
    isGone ||= data === 'gone';
    hear?.(data);
  };
  setInterval(() => (isGone || tab.closed) && hear?.('gone'), LOOK_EVERY_MS);
  const call = (name: string) => async (input: unknown) => {
    const answer = await new Promise<Answer>((resolve) => {
      hear = resolve;
      port.postMessage([name, input]);
    });
    if (answer === 'gone') throw new Error(CLOSED);
    if ('failure' in answer) throw new NotStored(answer.failure);
    return answer.output;
  };
  return new Proxy({} as Calls, { get: (_, name) => call(String(name)) });
}
