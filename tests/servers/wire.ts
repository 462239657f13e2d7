// Replies that break HTTP's grammar, which Node's own server cannot write, and which browsers read all the same.
import net from 'node:net';
import { listen } from './ports';

export type Wire = (socket: net.Socket, request: string) => unknown;

/** Calls `answer` with the head of each request. It hangs up only when `answer` does. */
export async function startWire(answer: Wire) {
  const sockets = new Set<net.Socket>();
  const requests: string[] = [];
  const server = net.createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => undefined);
    socket.on('data', (data) => {
      requests.push(data.toString('latin1'));
      answer(socket, data.toString('latin1'));
    });
  });
  const port = await listen(server);
  return {
    origin: `http://127.0.0.1:${port}`,
    requests,
    connections: () => sockets.size,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

export const joined = (...parts: (string | Uint8Array)[]) =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));

const OK = 'HTTP/1.1 200 OK\r\nConnection: close\r\n';
const sized = (file: Buffer, before: string) =>
  joined(`${before}Content-Length: ${file.length}\r\n\r\n`, file);
const chunked = (file: Buffer, before: string, padding = '') =>
  joined(
    `${before}Transfer-Encoding: chunked\r\n\r\n${file.length.toString(16)}${padding}\r\n`,
    file,
    `\r\n0${padding}\r\n\r\n`,
  );

/** Each gives the whole reply to a request for `path`. */
export const MALFORMED: Record<string, (file: Buffer, path: string) => Buffer> = {
  'Content-Length twice': (file) => sized(file, `${OK}Content-Length: ${file.length}\r\n`),
  'Content-Length as a list': (file) =>
    joined(`${OK}Content-Length: ${file.length}, ${file.length}\r\n\r\n`, file),
  'Content-Length beside chunked': (file) => chunked(file, `${OK}Content-Length: 7\r\n`),
  'Location twice': (file, path) =>
    path.endsWith('?moved')
      ? sized(file, OK)
      : joined(`HTTP/1.1 302 Found\r\n${`Location: ${path}?moved\r\n`.repeat(2)}Content-Length: 0\r\n\r\n`),
  'the status line twice': (file) => sized(file, `HTTP/1.1 200 OK\r\n${OK}`),
  'a status line without words, after a blank line': (file) => sized(file, '\r\nHTTP/1.0  200\r\n'),
  'bare LF': (file) => joined(`HTTP/1.1 200 OK\nContent-Length: ${file.length}\n\n`, file),
  'a folded header': (file) => sized(file, `${OK}X-Note: one\r\n\ttwo\r\n`),
  'a space in a header’s name': (file) =>
    joined(`${OK}X Note: a\r\nContent-Length : ${file.length}\r\n\r\n`, file),
  'a control character in Set-Cookie': (file) => sized(file, `${OK}Set-Cookie: a=\x01b\r\n`),
  'spaces after a chunk size': (file) => chunked(file, OK, '  '),
  'an unasked 100 Continue': (file) => sized(file, `HTTP/1.1 100 Continue\r\n\r\n${OK}`),
  'a line end after the body': (file) => joined(sized(file, OK), '\r\n'),
};

export const pathOf = (request: string) => request.split(' ')[1]!;
