// How the relay reaches hosts and reads their replies, on loopback.
import { X509Certificate } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { HostHead, RelayRequest } from '../../src/model/net/relay';
import { connectToAny, resolveAllowed, type Resolver } from '../../src/net/node/connect';
import { reasonOf } from '../../src/net/node/failure';
import { createFtpUpstream } from '../../src/net/node/ftp-upstream';
import { createHttpUpstream, fetchIssuer } from '../../src/net/node/http-upstream';
import { proxyFor } from '../../src/net/node/proxy';
import { createTrust, type Trust } from '../../src/net/node/tls';
import { makeCertificate, type Certificate } from '../servers/certificates';
import { noise } from '../servers/faults-content';
import { removeFolder, scratchFolder } from '../servers/files';
import { startFtp } from '../servers/ftp';
import { freePort, listen } from '../servers/ports';
import { startSocks } from '../servers/proxy';
import { startScripted } from '../servers/scripted';
import { joined, MALFORMED, pathOf, startWire } from '../servers/wire';

const FILE = noise(200_000);
const RANGED = { headers: { range: 'bytes=0-' } };

async function own<T extends { close(): unknown }>(starting: T | Promise<T>) {
  const thing = await starting;
  onTestFinished(async () => void (await thing.close()));
  return thing;
}

function scratch() {
  const folder = scratchFolder('upstream');
  onTestFinished(() => removeFolder(folder));
  return folder;
}

function relay(env: NodeJS.ProcessEnv = {}, resolve?: Resolver) {
  const rules = { allowedHosts: [{ hostname: '127.0.0.1' }], allowPlaceholders: false };
  const trust: Trust = createTrust(env, (link, signal) => fetchIssuer(http, link, signal));
  const http = createHttpUpstream({ ...rules, env, secure: trust.secure, userAgent: 'test', resolve });
  const ftp = createFtpUpstream({ ...rules, trust });
  return async (url: string, more: Partial<RelayRequest> = {}) => {
    const parts: Buffer[] = [];
    let head: HostHead | undefined;
    const open = (given: HostHead) => ((head = given), (bytes: Buffer) => void parts.push(bytes));
    const upstream = url.startsWith('ftp') ? ftp : http;
    const failure = await upstream({ url, headers: {}, ...more }, open, new AbortController().signal).catch(
      (error) => reasonOf(error) ?? error,
    );
    const body = Buffer.concat(parts);
    return { ...head, body, failure, outcome: failure ?? (body.equals(FILE) ? 'whole' : head?.status) };
  };
}

describe('replies', () => {
  test.each(Object.entries(MALFORMED))('reads %s', async (_, reply) => {
    const host = await own(startWire((socket, request) => socket.end(reply(FILE, pathOf(request)))));
    const ask = relay();
    const first = await ask(`${host.origin}/a`, RANGED);
    const last = first.headers?.location ? await ask(host.origin + first.headers.location) : first;
    expect(last.outcome).toBe('whole');
    expect([undefined, `${FILE.length}`]).toContain(last.headers!['content-length']);
  });

  test.each([
    ['HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nabc', 'two-lengths'],
    ['HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\nzz\r\n\r\n', 'malformed-reply'],
    ['HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nabc\r\n0\r\n\r\n', 'malformed-reply'],
    ['SSH-2.0-OpenSSH\r\n', 'malformed-reply'],
    ['HTTP/1.1 100 Continue\r\n\r\n'.repeat(12_000), 'malformed-reply'],
    ['HTTP/1.1 200 OK\r\nContent-Le', 'cut'],
  ])('guesses no end (%#)', async (reply, failure) => {
    const host = await own(startWire((socket) => socket.end(reply)));
    expect((await relay()(host.origin)).outcome).toBe(failure);
  });

  test.each([0, 825])('goes on past a length of %i, even where the rest comes later', async (length) => {
    const host = await own(
      startWire(async (socket) => {
        socket.write(
          joined(`HTTP/1.1 200 OK\r\nContent-Length: ${length}\r\n\r\n`, FILE.subarray(0, length)),
        );
        await sleep(30);
        socket.end(FILE.subarray(length));
      }),
    );
    expect(await relay()(host.origin, RANGED)).toMatchObject({ outcome: 'whole', showsEnd: true });
    expect(host.requests[0]).toContain('Connection: close');
  });

  test('keeps its connection to a host with ranges, and replaces one that was dropped', async () => {
    const reply = 'HTTP/1.1 206 Partial\r\nContent-Range: bytes 0-1/2\r\nContent-Length: 2\r\n\r\nab';
    const host = await own(
      startWire((socket) => (host.requests.length === 5 ? socket.destroy() : socket.write(reply))),
    );
    const ask = relay();
    for (let count = 0; count < 4; count++) expect(String((await ask(host.origin, RANGED)).body)).toBe('ab');
    expect(host.connections()).toBe(2);
    expect(String((await ask(host.origin, RANGED)).body)).toBe('ab');
  });

  const chunked = (bytes: Buffer) => joined(`${bytes.length.toString(16)}\r\n`, bytes, '\r\n0\r\n\r\n');
  test.each([
    ['gzip, chunked', chunked(gzipSync(FILE)), 'whole'],
    ['Deflate,GZIP , chunked', chunked(gzipSync(deflateSync(FILE))), 'whole'],
    ['gzip', gzipSync(FILE), 'whole'],
    ['binary', FILE, 'whole'],
    ['gzip', gzipSync(FILE).subarray(0, 9000), expect.objectContaining({ code: 'Z_BUF_ERROR' })],
    ['gzip, chunked', chunked(gzipSync(FILE)).subarray(0, 9000), 'cut'],
    ['compress, chunked', chunked(FILE), 'malformed-reply'],
  ])('passes on no transfer coding: %s (%#)', async (coding, body, outcome) => {
    const head = `HTTP/1.1 200 OK\r\nTransfer-Encoding: ${coding}\r\n\r\n`;
    const host = await own(startWire((socket) => socket.end(joined(head, body))));
    expect((await relay()(host.origin)).outcome).toEqual(outcome);
  });

  test('carries a method and a body, and expects no body for HEAD', async () => {
    const host = await own(
      startScripted((request, response) => request.pipe(response.setHeader('content-length', 3))),
    );
    expect(String((await relay()(host.origin, { method: 'PROPFIND', body: 'aé' })).body)).toBe('aé');
    expect((await relay()(host.origin, { method: 'HEAD' })).outcome).toBe(200);
  });
});

describe('addresses, with a stand-in resolver and connector', () => {
  test.each(['fails', 'hangs'])('a slow handshake wins where the other address %s', async (other) => {
    const sockets = new Map<string, net.Socket>();
    const open = (_port: number, address: string) => {
      const socket = new net.Socket();
      sockets.set(address, socket);
      // The first connects only once the second has been started.
      if (address.includes(':'))
        setImmediate(() => {
          if (other === 'fails') socket.destroy(new Error('no route'));
          setImmediate(() => sockets.get('192.0.2.1')!.emit('connect'));
        });
      return socket;
    };
    const socket = await connectToAny(['192.0.2.1', '2001:db8::1'], 443, new AbortController().signal, open);
    expect(socket).toBe(sockets.get('192.0.2.1'));
    expect([...sockets.values()].map(({ destroyed }) => destroyed)).toEqual([false, true]);
  });

  test.each([
    ['a.test', '198.19.0.7', false, 'placeholder-address'],
    ['a.test', '198.19.0.7', true, ['198.19.0.7']],
    ['198.19.0.7', '198.19.0.7', true, 'refused'],
    ['a.test', '192.168.1.1', true, 'refused'],
  ])('%s at %s, placeholders allowed: %s', async (hostname, address, allowPlaceholders, outcome) => {
    const rules = { allowedHosts: [], allowPlaceholders };
    expect(
      await resolveAllowed({ hostname, port: 80 }, rules, async () => [address]).catch(reasonOf),
    ).toEqual(outcome);
  });
});

describe('certificates', () => {
  async function serve(certificate: Certificate) {
    const server = https.createServer(certificate, (_, response) => response.end(FILE));
    await own({ close: () => server.close().closeAllConnections() });
    return `https://127.0.0.1:${await listen(server)}/`;
  }

  test('a missing intermediate is fetched under the address rules, and never becomes a root', async () => {
    const folder = scratch();
    const [root, stranger] = [makeCertificate(folder, 'root'), makeCertificate(folder, 'stranger')];
    const issuers = {
      good: makeCertificate(folder, 'good', { issuer: root }),
      strange: makeCertificate(folder, 'strange', { issuer: stranger }),
      stranger,
    };
    const send = (host: string) =>
      own(
        startScripted(
          (request, response) =>
            response.end(new X509Certificate(issuers[request.url!.slice(1) as 'good'].cert).raw),
          { host },
        ),
      );
    const [allowed, refused] = [await send('127.0.0.1'), await send('127.0.0.2')];
    const outcomeOf = async (name: keyof typeof issuers, { origin } = allowed) => {
      const options = { issuer: issuers[name], issuerLink: `${origin}/${name}`, address: '127.0.0.1' };
      return (
        await relay({ SSL_CERT_FILE: root.certFile })(await serve(makeCertificate(folder, 'leaf', options)))
      ).outcome;
    };
    expect(await outcomeOf('good')).toBe('whole');
    expect(await outcomeOf('strange')).toBe('certificate-chain');
    expect(await outcomeOf('stranger')).toBe('certificate-chain');
    expect(await outcomeOf('good', refused)).toBe('certificate-chain');
    expect(refused.requests).toEqual([]);
  });

  test('each other fault is named', async () => {
    const folder = scratch();
    const issuer = makeCertificate(folder, 'root');
    const ask = relay({ NODE_EXTRA_CA_CERTS: issuer.certFile });
    const outcomeOf = async (options: object) =>
      (await ask(await serve(makeCertificate(folder, 'leaf', options)))).outcome;
    expect(await outcomeOf({ issuer, address: '127.0.0.1' })).toBe('whole');
    expect(await outcomeOf({ issuer, address: '127.0.0.2' })).toBe('certificate-name');
    expect(await outcomeOf({ address: '127.0.0.1' })).toBe('certificate-untrusted');
    const plain = await own(startScripted(() => undefined));
    expect((await ask(`https://${plain.host}`)).outcome).toBe('handshake');
  });
});

describe('proxies', () => {
  test.each([
    ['https://a.example.org', '.example.org', true],
    ['https://a.example.org', 'x.test, Example.org', true],
    ['https://notexample.org', 'example.org', false],
    ['https://example.org', 'example.org:80', false],
    ['http://10.1.2.3', '::1,10.0.0.0/8', true],
    ['http://a.test', '*', true],
    ['http://a.test', '', false],
  ])('%s is exempt under NO_PROXY=%s: %s', (link, NO_PROXY, exempt) => {
    expect(proxyFor(new URL(link), { http_proxy: 'p.test:3128', NO_PROXY })?.href).toBe(
      exempt ? undefined : 'http://p.test:3128/',
    );
  });

  test('socks5h looks no name up here, and still refuses what is plainly private', async () => {
    const asked: string[] = [];
    // A stand-in that connects nowhere: it notes the name, and answers in the host's place.
    const proxy = net.createServer(async (socket) => {
      socket.on('error', () => undefined);
      const next = () => new Promise<Buffer>((resolve) => socket.once('data', resolve));
      await next();
      socket.write(Buffer.from([5, 0]));
      asked.push(String((await next()).subarray(5, -2)));
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      await next();
      socket.end(joined('HTTP/1.1 200 OK\r\n\r\n', FILE));
    });
    const port = await freePort();
    await new Promise<void>((resolve) => proxy.listen(port, '127.0.0.1', resolve));
    onTestFinished(() => void proxy.close());
    const lookedUp: string[] = [];
    const ask = relay(
      { ALL_PROXY: `socks5h://127.0.0.1:${port}` },
      async (name) => (lookedUp.push(name), []),
    );
    expect((await ask('http://files.test/a')).outcome).toBe('whole');
    for (const host of ['127.0.0.2', '0x7f000002', '[::1]', 'a.localhost', 'nas', 'nas.local.'])
      expect((await ask(`http://${host}/a`)).outcome, host).toBe('refused');
    expect({ asked, lookedUp }).toEqual({ asked: ['files.test'], lookedUp: [] });
  });

  test('SOCKS carries a request, and each fault of a proxy is named', async () => {
    const host = await own(startScripted((_, response) => response.end(FILE)));
    const socks = await own(startSocks());
    const outcomeOf = async (ALL_PROXY: string) => (await relay({ ALL_PROXY })(host.origin)).outcome;
    expect(await outcomeOf(`socks5h://worker:pass@${socks.host}`)).toBe('whole');
    expect(await outcomeOf(`socks5://worker:wrong@${socks.host}`)).toBe('proxy-login');
    expect(await outcomeOf(`127.0.0.1:${await freePort()}`)).toBe('proxy-down');
    for (const setting of ['gopher://127.0.0.1', 'http://['])
      expect(await outcomeOf(setting)).toBe('proxy-setting');
    expect(host.requests).toHaveLength(1);
  });
});

describe('FTP', () => {
  const login = { headers: { authorization: `Basic ${btoa('ftp:secret')}` } };

  function tree() {
    const folder = scratch();
    mkdirSync(`${folder}/pub/deep`, { recursive: true });
    writeFileSync(`${folder}/pub/a.bin`, FILE);
    return folder;
  }

  test.each(['explicit', 'implicit'])(
    '%s TLS is used where it is required, with its certificate checked',
    async (kind) => {
      const folder = tree();
      const certificate = makeCertificate(folder, 'leaf', { address: '127.0.0.1' });
      const lines = [
        'ssl_enable=YES',
        'allow_anon_ssl=YES',
        'force_anon_logins_ssl=YES',
        'force_anon_data_ssl=YES',
        `rsa_cert_file=${certificate.certFile}`,
        `rsa_private_key_file=${certificate.keyFile}`,
        'ssl_ciphers=HIGH',
        `implicit_ssl=${kind === 'implicit' ? 'YES' : 'NO'}`,
      ];
      const server = await own(startFtp(folder, { lines }));
      const ask = relay({ SSL_CERT_FILE: certificate.certFile });
      for (const scheme of kind === 'implicit' ? ['ftps'] : ['ftp', 'ftps'])
        for (const more of [{}, login]) {
          const link = `${scheme}://${server.host}/pub/a.bin`;
          expect((await ask(link, more)).outcome, link).toBe('whole');
          expect((await relay()(link, more)).outcome, link).toBe('certificate-untrusted');
        }
    },
    30_000,
  );

  test('PASV may name another address, and a name may be Latin-1', async () => {
    const folder = tree();
    writeFileSync(joined(`${folder}/pub/café.bin`), FILE);
    const server = await own(startFtp(folder, { lines: ['cmds_denied=EPSV', 'pasv_address=127.0.0.9'] }));
    const ask = relay();
    const listing = JSON.parse(String((await ask(server.url('pub/'))).body));
    expect(listing).toContainEqual({
      name: 'café.bin',
      segment: 'caf%E9.bin',
      type: 'file',
      size: FILE.length,
    });
    for (const link of [`${server.url('pub/')}caf%E9.bin`, server.url('pub/café.bin')])
      expect((await ask(link)).outcome).toBe('whole');
    expect((await ask(server.url('pub/a.bin').replace('ftp', 'ftps'))).outcome).toBe('no-tls');
  });

  test('a listing of bare names still tells files from folders', async () => {
    const server = await own(startFtp(tree()));
    // Stands between, and turns each LIST into the command that gives only names.
    const between = await own(
      net.createServer((client) => {
        const upstream = net.connect(server.port, '127.0.0.1').on('error', () => undefined);
        upstream
          .pipe(client)
          .on('error', () => undefined)
          .on('close', () => upstream.destroy());
        client.on('data', (command) => upstream.write(String(command).replace(/^LIST.*/, 'NLST')));
      }),
    );
    const { body } = await relay()(`ftp://127.0.0.1:${await listen(between)}/pub/`);
    expect(JSON.parse(String(body))).toEqual([
      { name: 'a.bin', type: 'file', size: 0 },
      { name: 'deep', type: 'folder', size: 0 },
    ]);
  });
});
