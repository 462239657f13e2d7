import type { Politeness } from '../../model/download';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Settings } from '../../model/settings';
import { childController } from '../../lib/abort';
import { sleep, type Clock } from '../../lib/waiting';
import type { FileRequest, Network, Reply, Send } from '../ports';
import { headOf } from './head';
import { HeldReplies } from './held-replies';
import { Hosts } from './hosts';
import { backoffMs, BACKOFFS, type Policy } from './policies';
import { refusalOf } from './status';
import { Throttle } from './throttle';

export interface SendOptions {
  politeness?: Politeness;
  /** A speed limit beside the one on all downloads together. */
  throttle?: Throttle;
  /** In place of the network, for a handler's own look-ups. */
  via?: Send;
}

/** The one way out. Every request gets its host's limits, a policy's timeout, and a problem for each failure. */
export class HttpClient {
  readonly hosts: Hosts;
  readonly held: HeldReplies;
  /** The limit on all downloads together. */
  readonly throttle: Throttle;

  constructor(
    private readonly clock: Clock,
    private readonly network: Network,
    settings: () => Settings,
    firstConnections?: number,
  ) {
    this.hosts = new Hosts(clock, settings, firstConnections);
    this.held = new HeldReplies(clock);
    this.throttle = new Throttle(() => settings().totalSpeedLimit);
  }

  /** Throws a `ProblemError` for a link that can never be fetched from here. */
  admit(link: string): void {
    if (!URL.canParse(link)) throw new ProblemError({ kind: 'not-a-link', text: link });
    this.network.admit(link);
  }

  /** Runs `use` on the reply, and again as the policy allows. A status from 400 on is thrown as its problem. */
  request<T>(
    request: FileRequest,
    policy: Policy,
    use: (reply: Reply) => Promise<T>,
    options?: SendOptions,
  ): Promise<T> {
    return this.retrying(request, policy, async (own, hangUp) => {
      const reply = await this.sendInTurn(own, policy, options);
      // A 416 may be the right answer, which only the caller can tell.
      if (reply.status >= 400 && !(reply.status === 416 && request.range)) throw this.refusal(own, reply);
      return use(reply).finally(hangUp);
    });
  }

  /** Resolves on any status, once the policy allows no further try. The reply lasts until the signal aborts. */
  send(request: FileRequest, policy: Policy, options?: SendOptions): Promise<Reply> {
    return this.retrying(request, policy, async (own, _hangUp, mayRetry) => {
      const reply = await this.sendInTurn(own, policy, options);
      const refusal = reply.status >= 400 && refusalOf(headOf(reply), own.url, this.clock.date());
      if (refusal && mayRetry(refusal)) throw this.refusal(own, reply);
      return reply;
    });
  }

  /** Sends on a connection that the caller holds, and ends the request when the host falls silent. */
  async sendNow(request: FileRequest, { silenceMs, askAgainMs }: Policy, via?: Send): Promise<Reply> {
    const { clock } = this;
    const host = hostOf(request.url);
    const connection = childController(request.signal);
    const { signal } = connection;
    let hasStalled = false;
    let silentSince: number | undefined;
    // One timer for the whole reply: one for each read would cost more than the read.
    const watch = (): void => {
      const leftMs = silenceMs - (silentSince === undefined ? 0 : clock.now() - silentSince);
      hasStalled = !(leftMs > 0);
      if (hasStalled) connection.abort();
      else cancel = clock.after(leftMs, watch);
    };
    let cancel = clock.after(silenceMs, watch);
    signal.addEventListener('abort', () => cancel());
    const unlessSilent = async <T>(pending: Promise<T>): Promise<T> => {
      silentSince = clock.now();
      try {
        return await pending;
      } catch (error) {
        throw hasStalled ? new ProblemError({ kind: 'stalled', host }, true) : error;
      } finally {
        silentSince = undefined;
      }
    };
    const send = via ?? ((sent: FileRequest) => this.network.request(sent));
    const sent = { ...request, signal };
    const reply = await unlessSilent(
      askAgainMs && askAgainMs < silenceMs ? firstAnswer(clock, send, sent, askAgainMs) : send(sent),
    );
    const cut = (error: unknown): never => {
      throw error instanceof ProblemError ? error : new ProblemError({ kind: 'connection-cut', host }, true);
    };
    return withRead(reply, () => unlessSilent(reply.read()).catch(cut));
  }

  private async sendInTurn(request: FileRequest, policy: Policy, options: SendOptions = {}): Promise<Reply> {
    const { signal } = request;
    const { throttle } = options;
    const release = await this.hosts.connect(request.url, signal, options.politeness);
    signal.addEventListener('abort', release);
    if (signal.aborted) release();
    const reply = await this.sendNow(request, policy, options.via);
    return withRead(reply, async () => {
      const bytes = await reply.read();
      if (!bytes) release();
      else if (throttle) await sleep(this.clock, this.charge(throttle, bytes.length), signal);
      return bytes;
    });
  }

  /** Pays for bytes under both speed limits, and returns how long to wait. */
  charge(own: Throttle, bytes: number): number {
    const now = this.clock.now();
    return Math.max(own.charge(now, bytes), this.throttle.charge(now, bytes));
  }

  private async retrying<T>(
    request: FileRequest,
    { tries, longestWaitMs }: Policy,
    attempt: (own: FileRequest, hangUp: () => void, mayRetry: (error: unknown) => boolean) => Promise<T>,
  ): Promise<T> {
    for (let failures = 1; ; failures++) {
      const connection = new AbortController();
      const signal = AbortSignal.any([request.signal, connection.signal]);
      const mayRetry = (error: unknown): error is ProblemError =>
        error instanceof ProblemError &&
        error.retryable &&
        failures < tries &&
        (error.retryAfterMs ?? 0) <= longestWaitMs;
      try {
        return await attempt({ ...request, signal }, () => connection.abort(), mayRetry);
      } catch (error) {
        connection.abort();
        request.signal.throwIfAborted();
        if (!mayRetry(error)) throw error;
        const waitMs = error.retryAfterMs ?? backoffMs(BACKOFFS.failure, failures, this.clock.random());
        await sleep(this.clock, waitMs, request.signal);
      }
    }
  }

  private refusal({ url }: FileRequest, reply: Reply): ProblemError {
    const error = refusalOf(headOf(reply), url, this.clock.date());
    if (error.problem.kind === 'rate-limited')
      this.hosts.of(url).askedForQuiet(error.retryAfterMs ?? BACKOFFS.rateLimit.firstMs);
    return error;
  }
}

/**
 * The host may be working on a slow answer, or may have lost the request. So the first one stays open, and a fresh
 * one is made beside it now and then.
 */
function firstAnswer(clock: Clock, send: Send, request: FileRequest, everyMs: number): Promise<Reply> {
  const open: AbortController[] = [];
  let cancel: () => void;
  return new Promise<Reply>((resolve, reject) => {
    const ask = (): void => {
      const own = new AbortController();
      open.splice(1, 1, own)[0]?.abort();
      cancel = clock.after(everyMs, ask);
      send({ ...request, signal: AbortSignal.any([request.signal, own.signal]) }).then(
        (reply) => {
          if (own.signal.aborted) return;
          for (const other of open) if (other !== own) other.abort();
          resolve(reply);
        },
        (error: unknown) => own === open[0] && reject(error),
      );
    };
    ask();
  }).finally(() => cancel());
}

function withRead(reply: Reply, read: Reply['read']): Reply {
  return { ...reply, header: (name) => reply.header(name), read };
}
