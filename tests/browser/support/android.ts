import type { Row } from './app';

/** Presses Save when done as on Android, and drops the wish on its way, so that the Background Fetch is tested alone. */
export async function keepGoingOnAndroid(row: Row) {
  await row.item.page().evaluate(() => {
    Object.defineProperty(navigator, 'userAgent', { value: 'Android', configurable: true });
    const { postMessage } = ServiceWorker.prototype;
    ServiceWorker.prototype.postMessage = function (message, ports) {
      if (message.name === 'saveWhenDone') delete message.input.wish;
      postMessage.call(this, message, ports as StructuredSerializeOptions);
    };
  });
  await row.press('Save when done');
}
