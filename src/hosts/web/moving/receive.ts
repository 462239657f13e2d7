// The tab at 127.0.0.1 that a move opens. A frame would not do: the browser gives it a storage of its own.
import type { IDBPDatabase } from 'idb';
import { addWrittenFiles, openCollections, openWrittenFiles } from '../../../storage/idb/written';
import { addAbsent, arrivalAt, undoCutMove } from '../../../storage/idb/move/arrival';
import { at } from './address';
import { reloadWith } from './note';
import { withEngineStopped, type Answer, type Calls } from './sides';
import { PICKED, type WrittenFile } from '../../../storage/written';

const LOOK_EVERY_MS = 500;
/** A tab that has crashed is not `closed`. */
const SILENCE_MS = 120_000;
const CUT = 'The move was cut short. Nothing is lost: open localhost, and press Move my downloads again.';

export async function receive(): Promise<void> {
  const sender: Window | null = window.opener;
  if (!sender || location.hostname !== '127.0.0.1') return location.replace('./');
  const words = 'Moving your downloads here. Keep both tabs open.';
  document.body.append(Object.assign(document.createElement('p'), { textContent: words, role: 'status' }));
  const port = await portFrom(sender);
  addEventListener('pagehide', () => port?.postMessage('gone' satisfies Answer));
  const text = port && (await withEngineStopped((db) => serve(db, port, sender)).catch(() => undefined));
  window.opener = null;
  reloadWith(new URL('./', location.href), { text: text ?? CUT, failure: text === undefined });
}

/** Folders have other ids at this address. A mark of a cut write is too weak to hold for any folder. */
function withoutFolderId(file: WrittenFile): WrittenFile[] {
  if (file.folder === PICKED) return [file];
  return file.seen ? [{ ...file, folder: undefined, begun: false }] : [];
}

/** Only the app at this port of `localhost` may write here. */
function portFrom(sender: Window): Promise<MessagePort | undefined> {
  const { origin } = at('localhost');
  return new Promise((resolve) => {
    addEventListener(
      'message',
      (event) => event.source === sender && event.origin === origin && resolve(event.ports[0]),
    );
    setTimeout(resolve, SILENCE_MS / 10, undefined);
    sender.postMessage('ready', origin);
  });
}

async function serve(db: IDBPDatabase, port: MessagePort, sender: Window): Promise<string | undefined> {
  let [heardAt, working] = [performance.now(), Promise.resolve()];
  const words = await new Promise<string | undefined>((resolve) => {
    const calls: Calls = {
      ...arrivalAt(db),
      version: async () => db.version,
      addCollections: async (entries) =>
        addAbsent((await openCollections()) as unknown as IDBPDatabase, entries),
      addWritten: async (entries) =>
        addWrittenFiles(
          await openWrittenFiles(),
          entries.flatMap(({ value }) => withoutFolderId(value as WrittenFile)),
        ),
      end: async (words) => resolve(words || undefined),
    };
    port.onmessage = ({ data: [name, input] }: MessageEvent<[keyof Calls, never]>) => {
      heardAt = Infinity;
      working = calls[name](input)
        .then(
          (output): Answer => ({ output }),
          (error: Error): Answer => ({ failure: error.message || error.name }),
        )
        .then((answer) => {
          heardAt = performance.now();
          port.postMessage(answer);
        });
    };
    setInterval(
      () => (sender.closed || performance.now() - heardAt > SILENCE_MS) && resolve(undefined),
      LOOK_EVERY_MS,
    );
  });
  port.onmessage = null;
  await working;
  await undoCutMove(db);
  return words;
}
