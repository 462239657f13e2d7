import { gzipSync } from 'node:zlib';
import { joined, startWire } from '../servers/wire';
import { expect, sha256 } from './support';
import { RELAY_TO_LOOPBACK } from './support/hosts';
import { test } from './support/shared-browser';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

test('a head of 75 KB and a gzip transfer coding give the file', async ({ app, own }) => {
  const content = Buffer.from('a line of the file\n'.repeat(9000));
  const coded = gzipSync(content);
  const head = `HTTP/1.1 200 OK\r\nX-Note: ${'"; '.repeat(25_000)}\r\nTransfer-Encoding: gzip, chunked\r\n\r\n`;
  const reply = joined(`${head}${coded.length.toString(16)}\r\n`, coded, '\r\n0\r\n\r\n');
  await app.add(`${(await own(startWire((socket) => socket.end(reply)))).origin}/lines.txt`);
  expect(await app.row('lines.txt').save()).toBe(sha256(content));
});
