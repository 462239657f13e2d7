import { expect, MiB } from './support';
import { test } from './support/shared-browser';
import { seededBytes, sha256 } from '../servers/files';
import { startScripted } from '../servers/scripted';

test('Pause asks before it gives up the only reply of a link', async ({ app, own }) => {
  const bytes = seededBytes(4 * MiB);
  let finish: (() => void) | undefined;
  const host = await own(
    startScripted(
      (_, response) => {
        if (finish) return void response.writeHead(410).end();
        const range = `bytes 0-${bytes.length - 1}/${bytes.length}`;
        response.writeHead(206, { etag: '"once"', 'content-length': bytes.length, 'content-range': range });
        response.write(bytes.subarray(0, MiB));
        finish = () => response.end(bytes.subarray(MiB));
      },
      { cors: true },
    ),
  );
  await app.add(`${host.origin}/once.bin`);
  await expect.poll(() => host.requests.length).toBeGreaterThan(1);
  await app.row().untilStored(MiB);
  await app.row().press('Pause');
  const question = app.page.getByRole('dialog').or(app.page.getByRole('alertdialog'));
  await expect(question).toContainText('the link may work only once');
  await question.getByRole('button', { name: 'Cancel' }).click();
  finish!();
  expect(await app.row().save()).toBe(sha256(bytes));
});
