import {
  ENGINE_LOCK,
  type CommandResult,
  type CommandInput,
  type CommandMessage,
  type CommandName,
  type CommandOutput,
} from '../../model/command';
import { ProblemError } from '../../model/problem';

const LOOK_EVERY_MS = 100;
const START_WITHIN_MS = 10_000;

/**
 * Has the worker carry out a command, and rejects with a `ProblemError` when it refuses. A worker that is stopped
 * or replaced never answers, so the command then goes to its successor. `input` must be plain data, not `$state`.
 */
export async function send<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<CommandOutput<Name>> {
  const message: CommandMessage<Name> = { type: 'command', name, input };
  for (;;) {
    const { active } = await navigator.serviceWorker.ready;
    if (!active) throw new ProblemError({ kind: 'internal', detail: 'the service worker was removed' });
    const answer = await ask<CommandOutput<Name>>(active, message);
    if (answer && 'problem' in answer) throw new ProblemError(answer.problem);
    if (answer) return answer.output;
  }
}

/** Undefined when the worker went away first. */
async function ask<Output>(
  worker: ServiceWorker,
  message: unknown,
): Promise<CommandResult<Output> | undefined> {
  const { port1, port2 } = new MessageChannel();
  const asking = new AbortController();
  const { signal } = asking;
  try {
    return await new Promise((resolve, reject) => {
      port1.onmessage = ({ data }: MessageEvent<CommandResult<Output>>) => resolve(data);
      worker.addEventListener('statechange', () => worker.state === 'redundant' && resolve(undefined), {
        signal,
      });
      worker.postMessage(message, [port2]);
      engineGone(signal).then(() => resolve(undefined), reject);
    });
  } finally {
    asking.abort();
    port1.close();
  }
}

/** No event says that a worker was stopped, but the browser then releases the lock that its engine held. */
async function engineGone(signal: AbortSignal): Promise<void> {
  for (let waited = 0; waited < START_WITHIN_MS && !signal.aborted; waited += LOOK_EVERY_MS) {
    if (await engineIsRunning()) break;
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  await navigator.locks.request(ENGINE_LOCK, { mode: 'shared', signal }, () => {});
}

export async function engineIsRunning(): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name, mode }) => name === ENGINE_LOCK && mode === 'exclusive');
}
