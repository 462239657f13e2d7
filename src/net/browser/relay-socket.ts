// A `fetch` costs the browser more than storing a small file does. So while requests come fast, they share a socket.
import type { Reply } from '../../engine/ports';
import type { Bytes } from '../../lib/bytes';
import {
  SOCKET_PATH,
  type HostHead,
  type RelayFailure,
  type RelayRequest,
  type ReplyStep,
  type SocketCall,
} from '../../model/net/relay';
import type { RelayAccess } from './find-relay';

/** This many requests in a row, each soon after the last, open the socket. */
const MANY = 16;
const SOON_MS = 1000;
/** A socket that has said nothing for this long takes no more requests: it is not needed, or it is dead. */
const QUIET_MS = 2000;

export interface SocketReply {
  head: HostHead | RelayFailure;
  read: Reply['read'];
}

/** Is told of each request that could take a socket, and returns one if it is open. */
export function createSockets(): (access: RelayAccess) => RelaySocket | undefined {
  let socket: RelaySocket | undefined;
  let row = { length: 0, opensAt: MANY, lastAt: -Infinity };
  return ({ address, ticket }) => {
    const now = performance.now();
    const open = socket?.address === address && socket.takesRequests ? socket : undefined;
    if (open || now - row.lastAt > SOON_MS) row = { length: 0, opensAt: MANY, lastAt: now };
    row.lastAt = now;
    if (++row.length === row.opensAt) {
      // A released relay refuses it, and so may a site's policy. So the tries get rarer.
      row.opensAt *= 4;
      try {
        socket = new RelaySocket(address, ticket);
      } catch {
        // Some browsers refuse at once what others report later.
      }
    }
    return open;
  };
}

export class RelaySocket {
  private readonly socket: WebSocket;
  private readonly replies = new Map<number, (step: ReplyStep, bytes?: Bytes) => void>();
  private readonly calls: SocketCall[] = [];
  private lastId = 0;
  private hasHeard = true;
  private isRetired = false;

  constructor(
    readonly address: string,
    ticket?: string,
  ) {
    this.socket = new WebSocket(address.replace(/^http/, 'ws') + SOCKET_PATH, ticket);
    this.socket.binaryType = 'arraybuffer';
    this.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => this.receive(data);
    const watch = setInterval(() => {
      this.isRetired ||= !this.hasHeard;
      this.hasHeard = false;
      if (this.isRetired && this.replies.size === 0) this.socket.close();
    }, QUIET_MS);
    this.socket.onclose = () => {
      clearInterval(watch);
      for (const [id, take] of this.replies) take({ id, end: 'cut' });
    };
  }

  get takesRequests(): boolean {
    return this.socket.readyState === WebSocket.OPEN && !this.isRetired;
  }

  /** Resolves to nothing if the socket closes or the signal aborts before the head has come. */
  request(request: RelayRequest, signal: AbortSignal): Promise<SocketReply | undefined> {
    const id = ++this.lastId;
    const arrived: Bytes[] = [];
    let ending: ReplyStep['end'];
    let wake: (() => void) | undefined;

    const read: Reply['read'] = async () => {
      while (arrived.length === 0 && !ending) await new Promise<void>((resolve) => (wake = resolve));
      if (arrived.length > 0 || ending === 'clean') return arrived.shift();
      throw signal.aborted ? signal.reason : new TypeError('The reply was cut');
    };
    const hangUp = (): void => {
      this.call({ id });
      this.replies.get(id)?.({ id, end: 'cut' });
    };

    return new Promise((resolve) => {
      this.replies.set(id, ({ head, end }, bytes) => {
        if (head || end) resolve(head && { head, read });
        if (bytes) arrived.push(bytes);
        if ((ending = end)) {
          this.replies.delete(id);
          signal.removeEventListener('abort', hangUp);
        }
        wake?.();
      });
      signal.addEventListener('abort', hangUp);
      this.call({ id, request });
    });
  }

  /** All that come in one turn leave as one message. */
  private call(call: SocketCall): void {
    if (this.calls.push(call) === 1) setTimeout(() => this.socket.send(JSON.stringify(this.calls.splice(0))));
  }

  private receive(message: ArrayBuffer): void {
    this.hasHeard = true;
    const length = new DataView(message).getUint32(0);
    const steps = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, length))) as ReplyStep[];
    let offset = 4 + length;
    for (const step of steps) {
      // A copy, since a view would be stored with the other replies that its buffer holds.
      const bytes = step.size ? new Uint8Array(message.slice(offset, (offset += step.size))) : undefined;
      this.replies.get(step.id)?.(step, bytes);
    }
  }
}
