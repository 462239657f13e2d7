// The relay as a program, without a browser.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import {
  ALLOW_PATH,
  FETCH_PATH,
  HEAD_HEADER,
  HELLO_PATH,
  type RelayRequest,
} from '../../src/model/net/relay';
import { serveKeepbytes, type AppHost } from '../servers/app';
import { makeCertificate } from '../servers/certificates';
import { startFtp } from '../servers/ftp';
import { listen } from '../servers/ports';
import { ROOT } from '../servers/programs';
import { startProxy } from '../servers/proxy';
import { startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256, test } from './support';

const LOOPBACK = ['--allow-host', '127.0.0.1'];

async function call(url: URL | string, options: http.RequestOptions, body = '') {
  const [response] = await once(http.request(url, { agent: false, ...options }).end(body), 'response');
  return response as http.IncomingMessage;
}

async function ask(relay: AppHost, url: string, more: Partial<RelayRequest> = {}) {
  const headers = { origin: new URL(relay.url).origin, cookie: 'app=secret' };
  const body = JSON.stringify({ url, headers: {}, ...more });
  const response = await call(new URL(FETCH_PATH, relay.url), { method: 'POST', headers }, body);
  return { response, head: JSON.parse(decodeURIComponent(response.headers[HEAD_HEADER] as string)) };
}

test('serves only its own app and the named origins, under a loopback name', async ({ own }) => {
  const host = await own(startScripted((_, response) => response.end('content')));
  const relay = await own(serveKeepbytes([...LOOPBACK, '--allow-origin', 'https://app.test/sub/']));
  const { origin, port } = new URL(relay.url);
  const hello = await call(new URL(HELLO_PATH, relay.url), { method: 'POST', headers: { origin } });
  const { lanes } = JSON.parse(String(await buffer(hello)));
  const body = JSON.stringify({ url: host.origin, headers: {} });

  for (const address of [origin, lanes[0]]) {
    const status = async (headers: http.OutgoingHttpHeaders, method = 'POST') =>
      (await call(address + FETCH_PATH, { method, headers }, method === 'POST' ? body : '')).statusCode;
    host.requests.length = 0;
    expect(await status({})).toBe(403);
    for (const other of ['null', 'https://other.test', 'http://app.test', host.origin, lanes[0]])
      expect(await status({ origin: other })).toBe(403);
    expect(await status({ origin, host: `other.test:${port}` })).toBe(403);
    expect(await status({ origin }, 'GET')).toBe(405);
    expect(host.requests).toEqual([]);
    expect(await status({ origin })).toBe(200);
    expect(await status({ origin: 'https://app.test' })).toBe(200);
  }
  expect((await call(relay.url, { headers: { host: `other.test:${port}` } })).statusCode).toBe(403);
});

test('refuses loopback by address, by name and over FTP, unless that host and port is named', async ({
  own,
  files,
}) => {
  const named = await own(startScripted((_, response) => response.end('content')));
  const other = await own(startScripted((_, response) => response.end('private')));
  const ftp = await own(startFtp(files.root));
  const relay = await own(serveKeepbytes(['--allow-host', named.host]));
  for (const url of [
    other.origin,
    `http://localhost:${other.port}`,
    `http://2130706433:${other.port}`,
    ftp.url(),
  ])
    expect((await ask(relay, url)).head.failure, url).toBe('refused');
  expect(other.requests).toEqual([]);
  expect((await ask(relay, named.origin)).head.status).toBe(200);
  expect((await ask(relay, `http://localhost:${named.port}`)).head.status).toBe(200);
});

test('answers under its own headers, and passes on none of the app’s', async ({ own }) => {
  const hostHeaders = { 'content-type': 'text/html', 'set-cookie': ['a=1', 'b=2'], location: '/next' };
  const host = await own(
    startScripted((_, response) => response.writeHead(302, hostHeaders).end('<script>')),
  );
  const relay = await own(serveKeepbytes(LOOPBACK));
  const { head, response } = await ask(relay, host.origin, { headers: { referer: 'https://a.test/' } });
  expect(head).toMatchObject({ status: 302, headers: { ...hostHeaders, 'set-cookie': 'a=1\nb=2' } });
  expect(response.statusCode).toBe(200);
  expect(response.headers).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
    'content-security-policy': expect.stringContaining('sandbox'),
  });
  expect(Object.keys(response.headers).filter((name) => /cookie|location/.test(name))).toEqual([]);
  expect(Object.keys(host.requests[0]!.headers).sort()).toEqual([
    'accept',
    'connection',
    'host',
    'referer',
    'user-agent',
  ]);
});

test('holds the host back while the client reads nothing, and stops when the client does', async ({
  own,
}) => {
  let sent = 0;
  let closed = false;
  const host = await own(
    startScripted(async (_, response) => {
      response.on('close', () => (closed = true));
      for (; sent < 512 * MiB && !closed; sent += MiB)
        await new Promise((flushed) => response.write(Buffer.alloc(MiB), flushed));
    }),
  );
  const { response } = await ask(await own(serveKeepbytes(LOOPBACK)), host.origin);
  let before = -1;
  await expect.poll(() => sent > 0 && before === (before = sent), { intervals: [500] }).toBe(true);
  expect(sent).toBeLessThan(128 * MiB);
  response.destroy();
  await expect.poll(() => closed).toBe(true);
});

test('delivers every byte of a body that the host ends by closing, and tells a cut from an end', async ({
  own,
}) => {
  const bytes = seededBytes(24 * MiB);
  const heads: Record<string, string> = {
    '/closed': 'HTTP/1.0 200 OK\r\n\r\n',
    '/whole': `HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: ${bytes.length}\r\n\r\n`,
    '/short': `HTTP/1.1 200 OK\r\ncontent-length: ${2 * bytes.length}\r\n\r\n`,
    '/chunked': `HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n${(2 * bytes.length).toString(16)}\r\n`,
  };
  const host = await own(
    startScripted(({ socket }, _, { pathname }) =>
      socket.end(Buffer.concat([Buffer.from(heads[pathname]!), bytes])),
    ),
  );
  const relay = await own(serveKeepbytes(LOOPBACK));
  for (const route of ['/closed', '/whole', '/short'])
    expect(sha256(await buffer((await ask(relay, host.origin + route)).response)), route).toBe(sha256(bytes));
  await expect(buffer((await ask(relay, `${host.origin}/chunked`)).response)).rejects.toThrow('aborted');
});

test('names a certificate that it does not trust, and survives bad requests', async ({ own, nginx }) => {
  const server = await nginx({ http2: true });
  const relay = await own(serveKeepbytes(LOOPBACK, { NODE_TLS_REJECT_UNAUTHORIZED: '0' }));
  expect((await ask(relay, 'no link')).head.failure).toBe('other');
  expect((await ask(relay, 'file:///no/such/file')).head.reason).toBe('bad-request');
  expect((await ask(relay, server.url(), { headers: { a: 'b\r\nc: d' } })).head.reason).toBe('bad-request');
  expect((await ask(relay, server.url())).head.reason).toBe('certificate-untrusted');
});

test('honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY, and its address rules with them', async ({
  own,
  files,
  nginx,
}) => {
  const file = await files.random('a.bin', 300 * KiB);
  const certificate = makeCertificate(files.root, 'leaf', { address: '127.0.0.1' });
  const [plain, exempt, secure] = [await nginx(), await nginx(), await nginx({ http2: true, certificate })];
  const unnamed = await nginx({ host: '127.0.0.2' });
  const [httpProxy, httpsProxy] = [await own(startProxy()), await own(startProxy())];
  const relay = await own(
    serveKeepbytes(LOOPBACK, {
      HTTP_PROXY: httpProxy.url.replace('http://', ''),
      HTTPS_PROXY: httpsProxy.url,
      NO_PROXY: `example.test, 127.0.0.1:${exempt.port}`,
      NODE_EXTRA_CA_CERTS: certificate.certFile,
    }),
  );
  for (const server of [exempt, plain, secure])
    expect(sha256(await buffer((await ask(relay, server.url(file))).response))).toBe(file.sha256);
  expect((await ask(relay, unnamed.url(file))).head.failure).toBe('refused');
  await expect.poll(httpProxy.requests).toEqual([`GET ${plain.url(file)}`]);
  await expect.poll(httpsProxy.requests).toEqual([`CONNECT 127.0.0.1:${secure.port}`]);
});

test('answers for an FTP server as an HTTP server would', async ({ own, files }) => {
  const bytes = seededBytes(3 * MiB);
  await files.write('pub/a b#.bin', bytes);
  await files.write('empty', '');
  const ftp = await own(startFtp(files.root));
  const relay = await own(serveKeepbytes(LOOPBACK));
  const link = ftp.url('pub/a b#.bin');
  for (const slice of [undefined, { start: 5, end: 70_000 }, { start: MiB }, { start: 9, end: 9 * MiB }]) {
    const { head, response } = await ask(relay, link, { slice });
    const expected = bytes.subarray(slice?.start, slice?.end);
    expect(head).toMatchObject({
      status: slice ? 206 : 200,
      headers: { 'content-length': `${expected.length}` },
    });
    expect(head.headers['last-modified']).toBe('Mon, 01 Jan 2024 00:01:00 GMT');
    expect(sha256(await buffer(response))).toBe(sha256(expected));
  }
  expect((await ask(relay, link, { slice: { start: bytes.length } })).head.status).toBe(416);
  expect((await ask(relay, ftp.url('empty'))).head).toMatchObject({ status: 200 });
  expect((await ask(relay, ftp.url('missing'))).head.status).toBe(404);
  expect((await ask(relay, ftp.url('a\r\nNOOP'))).head.reason).toBe('bad-request');
});

test('holds 64 connections to one host', async ({ own }) => {
  const host = await own(startScripted((_, response) => response.flushHeaders()));
  const relay = await own(serveKeepbytes(LOOPBACK));
  const answers = await Promise.all(Array.from({ length: 64 }, () => ask(relay, host.origin)));
  expect(answers.map(({ head }) => head.status)).toEqual(Array(64).fill(200));
  for (const { response } of answers) response.destroy();
});

test('starts whatever the proxy setting holds', async ({ own }) => {
  const host = await own(startScripted((_, response) => response.end('content')));
  const relay = await own(serveKeepbytes(LOOPBACK, { HTTP_PROXY: 'gopher://[' }));
  expect((await ask(relay, host.origin)).head.reason).toBe('proxy-setting');
  expect(host.requests).toEqual([]);
});

test('sends no more than it is allowed, and goes on when that is raised', async ({ own }) => {
  const bytes = seededBytes(4 * MiB);
  const host = await own(startScripted((_, response) => response.end(bytes)));
  const relay = await own(serveKeepbytes(LOOPBACK));
  const id = crypto.randomUUID();
  const { response } = await ask(relay, host.origin, { allowance: { id, upTo: 100 * KiB } });
  const parts: Buffer[] = [];
  const received = () => Buffer.concat(parts).length;
  const ended = once(
    response.on('data', (part) => parts.push(part)),
    'end',
  );
  await expect.poll(received).toBeGreaterThan(100 * KiB);
  await buffer((await ask(relay, host.origin)).response);
  expect(received()).toBeLessThanOrEqual(164 * KiB);
  const headers = { origin: new URL(relay.url).origin };
  await call(
    new URL(ALLOW_PATH, relay.url),
    { method: 'POST', headers },
    JSON.stringify({ id, upTo: 4 * MiB }),
  );
  await ended;
  expect(sha256(Buffer.concat(parts))).toBe(sha256(bytes));
});

test('says that its port is taken, and stops', async ({ own }) => {
  const holder = await own(net.createServer());
  const port = await listen(holder);
  const command = [path.join(ROOT, 'dist/server/keepbytes.js'), '--no-open', '--port', String(port)];
  await expect(promisify(execFile)('node', command)).rejects.toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`Port ${port} is already in use`),
  });
});
