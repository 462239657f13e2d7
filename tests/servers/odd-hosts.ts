// Hosts that wget or a browser can read, written down to the byte. Each serves one file, and has no CORS.
import { joined, MALFORMED, pathOf, type Wire } from './wire';

export interface OddHost {
  name: string;
  /** A fresh server, since some keep count. */
  serve(file: Buffer): Wire;
  /** Stopping with a cause is right too. */
  mayAsk?: boolean;
  /** The link's last part and the name to save under, where those matter. */
  named?: [link: string, saved: string];
}

const reply = (status: number, lines: string[], body: Buffer = Buffer.alloc(0), length = body.length) =>
  joined(
    [`HTTP/1.1 ${status} -`, 'Connection: close', `Content-Length: ${length}`, ...lines, '', ''].join('\r\n'),
    body,
  );
const answering =
  (answer: (request: string) => Buffer): Wire =>
  (socket, request) =>
    socket.end(answer(request));
const naming = (name: string, line: string, named: [string, string]): OddHost => ({
  name,
  named,
  serve: (file) => answering(() => reply(200, [line], file)),
});
const disposition = (parameters: string) => `Content-Disposition: attachment; ${parameters}`;

export const ODD_HOSTS: OddHost[] = [
  ...Object.entries(MALFORMED).map(([name, write]) => ({
    name,
    serve: (file: Buffer) => answering((request) => write(file, pathOf(request))),
  })),
  {
    name: 'a redirect sets a cookie that the next hop wants',
    serve: (file) =>
      answering((request) => {
        if (!pathOf(request).includes('?'))
          return reply(302, ['Set-Cookie: hop=1', `Location: ${pathOf(request)}?next`]);
        return request.includes('hop=1') ? reply(200, [], file) : reply(403, []);
      }),
  },
  {
    name: 'a 307 to itself sets a cookie',
    serve: (file) =>
      answering((request) =>
        request.includes('self=1')
          ? reply(200, [], file)
          : reply(307, ['Set-Cookie: self=1', `Location: ${pathOf(request)}`]),
      ),
  },
  {
    name: 'the link works once',
    serve(file) {
      let used = 0;
      return answering(() => (used++ ? reply(410, []) : reply(200, [], file)));
    },
  },
  {
    name: 'the length is too small, with no ranges',
    mayAsk: true,
    serve: (file) => answering(() => reply(200, [], file, 825)),
  },
  naming('a name in encoded words', disposition('filename="=?UTF-8?B?5aCx5ZGKLmJpbg==?="'), [
    'a.php',
    '報告.bin',
  ]),
  naming('a quoted filename*', disposition(`filename*="UTF-8''%E2%82%AC.bin"`), ['b.php', '€.bin']),
  naming('a malformed filename*', disposition(`filename*=%E2; filename="good.bin"`), ['c.php', 'good.bin']),
  naming('no extension, and image/jpeg', 'Content-Type: image/jpeg', ['photo', 'photo.jpg']),
];
