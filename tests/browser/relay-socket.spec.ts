// The socket that requests share while they come fast.
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import { WebSocket } from 'ws';
import { HELLO_PATH, SOCKET_PATH } from '../../src/model/net/relay';
import { serveKeepbytes, type AppHost } from '../servers/app';
import { freePort } from '../servers/ports';
import { redirect, sendBytes, startScripted, type Script } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256, test } from './support';
import { RELAY_TO_LOOPBACK } from './support/hosts';
import { command, storedDownloads } from './support/inspect';

async function open(relay: AppHost, headers: Record<string, string> = { origin: new URL(relay.url).origin }) {
  const socket = new WebSocket(new URL(SOCKET_PATH, relay.url), { headers });
  await once(socket, 'open');
  return socket;
}

const call = (socket: WebSocket, id: number, url?: string) =>
  socket.send(JSON.stringify([{ id, request: url && { url, headers: {} } }]));

test('opens only for the app and the named origins, and keeps the address rules', async ({ own }) => {
  const host = await own(startScripted((_, response) => response.end('private')));
  const relay = await own(serveKeepbytes(['--allow-origin', 'https://app.test']));
  const { origin, port } = new URL(relay.url);
  const others = ['null', 'https://other.test', 'http://app.test', host.origin].map((origin) => ({ origin }));
  for (const headers of [{}, ...others, { origin, host: `other.test:${port}` }])
    await expect(open(relay, headers), JSON.stringify(headers)).rejects.toThrow('403');
  const socket = await open(relay, { origin: 'https://app.test' });
  call(socket, 1, host.origin);
  expect(String((await once(socket, 'message'))[0])).toContain('"failure":"refused"');
  expect(host.requests).toEqual([]);
});

test('hangs up on a host when the app does, and outlasts a message that it cannot read', async ({ own }) => {
  const waiting = new Set<string>();
  const host = await own(
    startScripted((_, response, { pathname }) => {
      waiting.add(pathname);
      response.on('close', () => waiting.delete(pathname));
    }),
  );
  const relay = await own(serveKeepbytes(RELAY_TO_LOOPBACK.flags));
  for (const bad of ['{', '[{"id":"a"}]', 'x'.repeat(2 * MiB)]) {
    const socket = (await open(relay)).on('error', () => {});
    for (const id of [1, 2]) call(socket, id, `${host.origin}/${id}`);
    await expect.poll(() => waiting.size).toBe(2);
    call(socket, 1);
    await expect.poll(() => [...waiting]).toEqual(['/2']);
    socket.send(bad);
    await expect.poll(() => waiting.size).toBe(0);
  }
});

test.describe('in a long list', () => {
  test.use({ keepbytes: RELAY_TO_LOOPBACK });

  const [small, large] = [seededBytes(40 * KiB), seededBytes(12 * MiB)];
  const cut = new Set<string>();
  /** `content` is what must be stored, or `problem` what must be named. */
  const KINDS: Record<string, { script: Script; content?: Uint8Array; problem?: string }> = {
    empty: { script: (_, response) => response.end(), content: new Uint8Array() },
    large: { script: (_, response) => response.setHeader('etag', '"one"').end(large), content: large },
    packed: {
      script: (_, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(small)),
      content: small,
    },
    moved: { script: (_, response) => redirect(response, '/plain.bin'), content: small },
    cut: {
      script(request, response, { pathname }) {
        if (cut.has(pathname)) return sendBytes(request, response, small);
        cut.add(pathname);
        // In chunks, so that only the relay's word tells this cut from an end.
        response.setHeader('etag', '"one"').write(small.subarray(0, KiB), () => request.socket.end());
      },
      content: small,
    },
    missing: { script: (_, response) => response.writeHead(404).end(), problem: 'not-found' },
    lengths: {
      script: ({ socket }) =>
        socket.end('HTTP/1.1 200 OK\r\ncontent-length: 1\r\ncontent-length: 2\r\n\r\nab'),
      problem: 'relay-failed',
    },
  };

  test('each kind of reply ends as it does alone', async ({ app, chromium, own }) => {
    cut.clear();
    const kindOf = (link: string) => KINDS[/(\w+)-\d+\.bin$/.exec(link)?.[1] ?? ''];
    const host = await own(
      startScripted((request, response, url) =>
        (kindOf(url.pathname)?.script ?? (() => sendBytes(request, response, small)))(request, response, url),
      ),
    );
    const sent = await chromium.context.serviceWorkers()[0]!.evaluateHandle(() => {
      const { send } = self.WebSocket.prototype;
      const messages: string[] = [];
      self.WebSocket.prototype.send = function (message) {
        messages.push(String(message));
        send.call(this, message);
      };
      return messages;
    });
    const round = [...Array<string>(50).fill('plain'), ...Object.keys(KINDS)];
    const links = [round, round, round].flat().map((kind, index) => `${host.origin}/${kind}-${index}.bin`);
    await app.add(links);

    const outcomes = async () =>
      Object.fromEntries(
        (await storedDownloads(app.page)).map(({ key, state, sha256, problem }) => [
          key,
          state === 'complete' ? sha256 : problem?.kind,
        ]),
      );
    const expected = links.map((link) => [
      link,
      kindOf(link)?.problem ?? sha256(kindOf(link)?.content ?? small),
    ]);
    await expect.poll(outcomes, { timeout: 90_000 }).toEqual(Object.fromEntries(expected));
    const calls = (await sent.jsonValue()).join();
    expect(Object.keys(KINDS).filter((kind) => !calls.includes(`/${kind}-`))).toEqual([]);
  });

  test('a relay that stops midway is named, and the list goes on when it is back @long', async ({
    app,
    appHost,
    own,
  }) => {
    const held = new Set<string>();
    let holds = true;
    const host = await own(
      startScripted((request, response, { pathname }) => {
        const index = parseInt(pathname.slice(1));
        if (!holds || index < 100) return sendBytes(request, response, small);
        held.add(pathname);
        // Some have begun, and some have no head yet.
        if (index % 2)
          response
            .writeHead(200, { 'content-length': small.length, etag: '"one"' })
            .write(small.subarray(0, KiB));
      }),
    );
    // The second place where the app looks for a relay must hold none.
    const relayAddress = `http://127.0.0.1:${await freePort()}`;
    await command(app.page, 'changeSettings', { changes: { relayAddress } });
    await app.add(Array.from({ length: 200 }, (_, index) => `${host.origin}/${index}.bin`));
    await expect.poll(() => held.size).toBeGreaterThan(1);
    holds = false;
    await appHost.stop();
    await expect(app.page.getByText('The relay has stopped').first()).toBeVisible();
    // Another program holds its port for a while, and is not taken for the app's server from then on.
    const other = await own(
      startScripted((_, response) => response.end(), { port: Number(new URL(appHost.url).port) }),
    );
    await expect.poll(() => other.requests.map(({ path }) => path)).toContain(HELLO_PATH);
    other.close();
    await appHost.restart();
    await expect
      .poll(async () => (await storedDownloads(app.page)).map(({ sha256 }) => sha256), { timeout: 90_000 })
      .toEqual(Array(200).fill(sha256(small)));
  });
});
