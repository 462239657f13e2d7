// `--public-url`: the command behind the manual's proxies, its key, and pairing.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { WebSocket } from 'ws';
import { ALLOW_PATH, FETCH_PATH, HELLO_PATH, SOCKET_PATH } from '../../src/model/net/relay';
import type { Files } from '../servers/files';
import { freePort, untilListening } from '../servers/ports';
import { program, ROOT, startProgram } from '../servers/programs';
import { startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256, test } from './support';
import { exampleIn } from './support/docs';
import { storedDownloads } from './support/inspect';

const COMMAND = path.join(ROOT, 'dist/server/keepbytes.js');
const keyIn = (output: string) => /#key=(\S+)/.exec(output)?.[1];

async function publish(files: Files, publicUrl: string, port: number, ...flags: string[]) {
  const args = [COMMAND, '--no-open', '--port', `${port}`, '--public-url', publicUrl, ...flags];
  const server = startProgram(process.execPath, args, { env: { XDG_CONFIG_HOME: files.root } });
  await expect.poll(server.output, { intervals: [50] }).toMatch(/is running|keepbytes: /);
  return { output: server.output, key: keyIn(server.output()), close: server.stop };
}

test('makes its key once, and asks it of every request and socket', async ({ files, own }) => {
  const [origin, port] = ['https://dl.test', await freePort()];
  const local = `http://127.0.0.1:${port}`;
  const host = await own(startScripted((_, response) => response.end('private')));
  const post = (to: string, key?: string, from = origin) =>
    fetch(local + to, {
      method: 'POST',
      headers: { origin: from, connection: 'close', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ url: host.origin, headers: {} }),
    });
  const open = async (ticket?: string) => {
    const socket = new WebSocket(local + SOCKET_PATH, ticket, { headers: { origin, host: 'dl.test' } });
    await once(socket, 'open');
    socket.close();
  };

  const first = await own(publish(files, origin, port));
  const key = first.key!;
  const file = path.join(files.root, 'keepbytes/key');
  expect(first.output()).toContain(`${origin}#key=${readFileSync(file, 'utf8')}`);
  expect(first.output()).toContain('█');
  expect(statSync(file).mode & 0o777).toBe(0o600);

  for (const to of [HELLO_PATH, FETCH_PATH, ALLOW_PATH])
    for (const from of [origin, local])
      for (const wrong of [undefined, key.slice(1), `${key}a`])
        expect((await post(to, wrong, from)).status).toBe(401);
  expect((await post(FETCH_PATH, key)).headers.get('keepbytes-head')).toContain('"failure":"refused"');
  expect(host.requests).toEqual([]);
  const { lanes, ticket } = await (await post(HELLO_PATH, key)).json();
  expect(lanes).toEqual([]);
  await open(ticket);
  for (const wrong of [undefined, ticket, 'guess']) await expect(open(wrong)).rejects.toThrow('403');

  // The port is taken, so the key in force must stay the one in the file.
  expect((await own(publish(files, origin, port, '--new-key'))).output()).toContain('already in use');
  const env = { XDG_CONFIG_HOME: files.root };
  expect(
    keyIn(`${execFileSync(process.execPath, [COMMAND, '--public-url', origin, '--pair'], { env })}`),
  ).toBe(key);

  await first.close();
  const second = await own(publish(files, origin, port));
  expect(second.output()).not.toMatch(new RegExp(`${key}|█`));
  expect((await post(HELLO_PATH, key)).status).toBe(200);
  await second.close();
  const third = await own(publish(files, origin, port, '--new-key'));
  expect([(await post(HELLO_PATH, key)).status, (await post(HELLO_PATH, third.key)).status]).toEqual([
    401, 200,
  ]);
});

for (const proxy of ['nginx', 'caddyfile'])
  test(`pairs and downloads through the manual’s ${proxy} example${proxy === 'nginx' ? '' : ' @long'}`, async ({
    files,
    nginx,
    openApp,
    own,
  }) => {
    const port = await freePort();
    const example = exampleIn('reference/phone.md', proxy).replace('8627', `${port}`);
    let origin: string;
    let log: () => string;
    if (proxy === 'nginx') {
      const server = await nginx({ cors: 'none', http2: true, server: example });
      [origin, log] = [server.origin, () => JSON.stringify(server.requests())];
    } else {
      const publicPort = await freePort();
      origin = `https://127.0.0.1:${publicPort}`;
      // Its own authority, so that Caddy asks nobody for a certificate.
      const options =
        'admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1';
      const site = example.replace('dl.example.org {', `${origin} {\nlog`);
      const caddyfile = await files.write('Caddyfile', `{\n${options}\n}\n${site}`);
      const caddy = startProgram(program('caddy'), ['run', '--config', caddyfile.path], {
        env: { HOME: files.root },
      });
      await own({ close: caddy.stop });
      await untilListening(caddy, publicPort);
      await expect.poll(caddy.output).toContain('certificate obtained');
      log = caddy.output;
    }
    const { key } = await own(publish(files, origin, port, '--allow-host', '127.0.0.1'));
    const [large, small] = [seededBytes(20 * MiB), seededBytes(KiB)];
    const heard: string[] = [];
    const host = await own(
      startScripted((request, response, { pathname }) => {
        heard.push(JSON.stringify([request.url, request.headers]));
        response.setHeader('x-long', 'x'.repeat(8 * KiB)).end(pathname === '/large.bin' ? large : small);
      }),
    );

    const app = await openApp(`${origin}/`);
    const { page } = app;
    await expect(page.getByText('This browser is not paired, so')).toBeVisible();
    await app.add(`${host.origin}/large.bin`);
    const row = app.row('large.bin');
    await expect(page.getByLabel('Pairing link')).toBeVisible();
    // Only the browser itself has tried the host.
    expect(heard.join()).not.toContain('KeepBytes/');
    if (proxy === 'nginx') {
      await page.getByLabel('Pairing link').fill(` ${origin}#key=${key} `);
      await page.getByRole('button', { name: 'Pair', exact: true }).click();
    } else {
      await page.goto('about:blank');
      await page.goto(`${origin}#key=${key}`);
    }
    expect(await row.save()).toBe(sha256(large));
    await expect(page.getByText('This browser is not paired')).toHaveCount(0);
    expect(page.url()).toBe(`${origin}/`);

    await page.goto(`${origin}/#key=${'a'.repeat(43)}`);
    await expect(page.getByText('wrong or out of date')).toBeVisible();
    expect(page.url()).toBe(`${origin}/`);
    await app.add(`${host.origin}/[1-40].bin`);
    const proven = async () => (await storedDownloads(page)).filter(({ proof }) => proof).length;
    await expect.poll(proven).toBe(41);
    // A socket is logged once it has closed.
    await expect.poll(log).toMatch(/"status":(101|0)\b/);
    expect(log()).toContain(SOCKET_PATH);
    expect(log() + heard + JSON.stringify(await storedDownloads(page))).not.toContain(key);
  });
