import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Context } from '../context';
import { headOf } from './head';
import { classifyStatus } from './status';
import type { FirstRequest, Reply } from '../ports';
import type { Throttle } from './throttle';
import { sleep } from '../../model/waiting';

const STALL_MS = 30_000;
const RATE_LIMIT_MS = 5000;

/** One request that belongs to no download, under the same host limits, speed limits and verdicts on a status. */
export function requestOnce<T>(
  context: Context,
  request: FirstRequest,
  throttle: Throttle,
  use: (reply: Reply) => Promise<T>,
): Promise<T> {
  const { clock, hosts, network } = context;
  const { manners, headers, ...asked } = request;
  const host = hostOf(asked.url);

  async function work(signal: AbortSignal): Promise<T> {
    const unlessSilent = <Result>(pending: Promise<Result>): Promise<Result> =>
      new Promise((resolve, reject) => {
        const cancel = clock.after(STALL_MS, () => reject(new ProblemError({ kind: 'stalled', host }, true)));
        pending.then(resolve, reject).finally(cancel);
      });
    const reply = await unlessSilent(network.request({ ...asked, headers: headers(), signal }));
    if (reply.status >= 400) throw refusalOf(context, asked.url, reply);
    const read = async (): ReturnType<Reply['read']> => {
      const bytes = await unlessSilent(reply.read()).catch((error: unknown) => {
        throw error instanceof ProblemError
          ? error
          : new ProblemError({ kind: 'connection-cut', host }, true);
      });
      const waits = [context.throttle, throttle].map((limit) =>
        limit.charge(clock.now(), bytes?.length ?? 0),
      );
      if (bytes) await sleep(clock, Math.max(...waits), signal);
      return bytes;
    };
    return use({ ...reply, header: (name) => reply.header(name), read });
  }

  return hosts.withConnection(asked.url, asked.signal, work, { manners });
}

function refusalOf({ clock, hosts }: Context, url: string, reply: Reply): ProblemError {
  const verdict = classifyStatus({ source: { url }, now: clock.now() }, headOf(reply, new Uint8Array()));
  if (verdict.kind === 'ask') return new ProblemError(verdict.problem);
  if (verdict.problem.kind === 'rate-limited') {
    const host = hosts.of(url);
    host.holdUntil = Math.max(host.holdUntil, clock.now() + (verdict.ms ?? RATE_LIMIT_MS));
    host.refused();
  }
  return new ProblemError(verdict.problem, true, verdict.ms);
}
