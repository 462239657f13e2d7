import { EventEmitter, once } from 'node:events';
import * as v from 'valibot';
import { MiB } from '../../lib/bytes';
import type { Allowance, HostHead, RelayFailure, RelayRequest } from '../../model/net/relay';
import { failureOf, RelayError } from '../../net/node/failure';
import type { Upstream } from '../../net/node/upstream';

/** In bytes, for any one message from the app. */
export const MAX_MESSAGE = MiB;

const Offset = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const AllowanceShape: v.GenericSchema<Allowance> = v.object({
  id: v.pipe(v.string(), v.uuid()),
  upTo: Offset,
});
const RequestShape: v.GenericSchema<RelayRequest> = v.object({
  url: v.pipe(v.string(), v.url()),
  method: v.optional(v.pipe(v.string(), v.regex(/^(?!CONNECT$)[A-Z]+$/))),
  body: v.optional(v.string()),
  headers: v.record(v.string(), v.string()),
  slice: v.optional(v.object({ start: Offset, end: v.optional(Offset) })),
  allowance: v.optional(AllowanceShape),
});

/** Carries one reply to the app: a failure alone, or a head, its bytes and an end. */
export interface Outlet {
  fail(failure: RelayFailure): void;
  open(head: HostHead): void;
  write(bytes: Buffer): Promise<unknown> | void;
  end(how: 'clean' | 'cut'): void;
}

/** Each takes a message as the app sent it. */
export interface Relay {
  fetch(message: unknown, outlet: Outlet, signal: AbortSignal): Promise<void>;
  /** False if it is no `Allowance`. */
  allow(message: unknown): boolean;
}

/** `upstreams` is keyed by protocol, such as `https:`. */
export function createRelay(upstreams: Record<string, Upstream>): Relay {
  const allowances = new EventEmitter();

  return {
    async fetch(message, outlet, signal) {
      let allowance = { id: '', upTo: Infinity };
      const raise = (upTo: number): unknown => (allowance.upTo = Math.max(allowance.upTo, upTo));
      let isOpen = false;
      let sent = 0;

      async function write(bytes: Buffer): Promise<void> {
        sent += bytes.length;
        await outlet.write(bytes);
        while (sent > allowance.upTo) await once(allowances, allowance.id, { signal });
      }

      function open(head: HostHead): typeof write {
        outlet.open(head);
        isOpen = true;
        return write;
      }

      try {
        const { success, output: request } = v.safeParse(RequestShape, message);
        const upstream = success && upstreams[new URL(request.url).protocol];
        if (!upstream) throw new RelayError('bad-request');
        allowance = request.allowance ?? allowance;
        if (allowance.id) allowances.on(allowance.id, raise);
        await upstream(request, open, signal);
        outlet.end('clean');
      } catch (error) {
        if (isOpen) outlet.end('cut');
        else outlet.fail(failureOf(error));
      } finally {
        allowances.off(allowance.id, raise);
      }
    },

    allow(message) {
      const { success, output } = v.safeParse(AllowanceShape, message);
      if (success) allowances.emit(output.id, output.upTo);
      return success;
    },
  };
}
