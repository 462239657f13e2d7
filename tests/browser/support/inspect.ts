// Looks behind the page, at what the worker has stored and logged.
import type { Page } from '@playwright/test';
import type { CommandResult, CommandInput, CommandName, CommandOutput } from '../../../src/model/command';
import type { Download } from '../../../src/model/download';

export async function command<Name extends CommandName>(page: Page, name: Name, input: CommandInput<Name>) {
  const answer = await page.evaluate(
    async (message) => {
      if (location.protocol === 'chrome-extension:') {
        await chrome.runtime.sendMessage('start');
        const answers = new BroadcastChannel(crypto.randomUUID());
        new BroadcastChannel('command').postMessage({ input: message, answerTo: answers.name });
        return new Promise<CommandResult>((resolve) => (answers.onmessage = ({ data }) => resolve(data)));
      }
      const { port1, port2 } = new MessageChannel();
      (await navigator.serviceWorker.ready).active!.postMessage(message, [port2]);
      return new Promise<CommandResult>((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
    },
    { type: 'command', name, input: input as unknown },
  );
  if ('problem' in answer) throw new Error(`${name} was refused: ${JSON.stringify(answer.problem)}`);
  return answer.output as CommandOutput<Name>;
}

export async function engineLog(page: Page, url: string) {
  const entries = await command(page, 'log', { key: url });
  return entries.map(({ at, text }) => `${((at - entries[0]!.at) / 1000).toFixed(1)} ${text}`).join('\n');
}

/** An expression, in the page, for everything in one object store. */
export const everything = (store: string) => `new Promise((resolve, reject) => {
  const opening = indexedDB.open('keepbytes');
  opening.onerror = () => reject(opening.error);
  opening.onsuccess = () => {
    const reading = opening.result.transaction('${store}').objectStore('${store}');
    const [keys, values] = [reading.getAllKeys(), reading.getAll()];
    values.onsuccess = () => resolve(values.result.map((value, index) => ({ key: keys.result[index], value })));
    opening.result.close();
  };
})`;

/** Each with its status spread in. Those of a long list are left out until they begin. */
export function storedDownloads(page: Page): Promise<(Download & Download['status'])[]> {
  return page.evaluate(
    `${everything('downloads')}.then((all) => all.map(({ value }) => ({ ...value, ...value.status })))`,
  );
}

export interface StoredChunk {
  start: number;
  end: number;
  sha256: string;
}

export function storedChunks(page: Page, url: string): Promise<StoredChunk[]> {
  return page.evaluate(`${everything('chunks')}.then((all) => Promise.all(
    all.filter(({ key }) => key[0] === ${JSON.stringify(url)}).map(async ({ value: { start, bytes, blob = new Blob([bytes]) } }) => ({
      start,
      end: start + blob.size,
      sha256: new Uint8Array(await crypto.subtle.digest('SHA-256', await blob.arrayBuffer())).toHex(),
    }))))`);
}

/** Inverts one byte of a stored chunk, and leaves its check as it was. */
export function alterChunk(page: Page, url: string, start: number) {
  return page.evaluate(
    async ([url, start]) => {
      const done = <T>(request: IDBRequest<T>) =>
        new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
      const db = await done(indexedDB.open('keepbytes'));
      const chunks = () => db.transaction('chunks', 'readwrite').objectStore('chunks');
      const key = (await done(chunks().getAllKeys())).find(
        (other) => `${other}`.startsWith(url) && `${other}`.endsWith(`,${start}`),
      )!;
      const record = await done(chunks().get(key));
      const bytes = record.bytes ?? new Uint8Array(await record.blob.arrayBuffer());
      bytes[bytes.length >> 1]! ^= 0xff;
      await done(chunks().put(record.bytes ? record : { ...record, blob: new Blob([bytes]) }, key));
      db.close();
    },
    [url, start] as const,
  );
}

/** An app on a static host looks for a relay on a fixed port, where another program may be listening. */
export function keepRelayLocal(page: Page) {
  return command(page, 'changeSettings', { changes: { relayAddress: new URL(page.url()).origin } });
}
