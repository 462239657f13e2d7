import * as v from 'valibot';
import type { WebSocket } from 'ws';
import type { ReplyStep } from '../../model/net/relay';
import type { Outlet, Relay } from './relay';

const Call = v.object({ id: v.number(), request: v.optional(v.unknown()) });
const Message = v.pipe(v.string(), v.parseJson(), v.array(Call));

/** Serves `SocketCall`s. Only each request's allowance holds its host back, so that none waits for another. */
export function serveSocket(relay: Relay, socket: WebSocket): void {
  const running = new Map<number, AbortController>();
  const steps: ReplyStep[] = [];
  const parts: Buffer[] = [];

  function flush(): void {
    const list = Buffer.from(JSON.stringify(steps.splice(0)));
    const length = Buffer.alloc(4);
    length.writeUInt32BE(list.length);
    socket.send(Buffer.concat([length, list, ...parts.splice(0)]));
  }

  /** All that comes in one turn leaves as one message. */
  function send(step: ReplyStep): void {
    if (steps.push(step) === 1) setImmediate(flush);
  }

  const outletOf = (id: number): Outlet => ({
    fail: (head) => send({ id, head, end: 'clean' }),
    open: (head) => send({ id, head }),
    write(bytes) {
      parts.push(bytes);
      send({ id, size: bytes.length });
    },
    end: (end) => send({ id, end }),
  });

  function serve({ id, request }: v.InferOutput<typeof Call>): void {
    if (!request) return running.get(id)?.abort();
    if (running.has(id)) return socket.terminate();
    const client = new AbortController();
    running.set(id, client);
    void relay.fetch(request, outletOf(id), client.signal).then(() => running.delete(id));
  }

  socket.on('message', (data) => {
    const { success, output } = v.safeParse(Message, data.toString());
    if (success) output.forEach(serve);
    else socket.terminate();
  });
  socket.on('close', () => running.forEach((client) => client.abort()));
  socket.on('error', () => socket.terminate());
}
