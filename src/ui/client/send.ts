import {
  ENGINE_LOCK,
  type CommandInput,
  type CommandMessage,
  type CommandName,
  type CommandOutput,
} from '../../model/command';
import { ProblemError } from '../../model/problem';
import { host } from './host';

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
    const post = await host.connect();
    const asking = new AbortController();
    const answer = await Promise.race([post(message, asking.signal), engineGone(asking.signal)]).finally(() =>
      asking.abort(),
    );
    if (answer && 'problem' in answer) throw new ProblemError(answer.problem);
    if (answer) return answer.output as CommandOutput<Name>;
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

/** Has whatever waits try again now. What keeps the engine from waking shows on the downloads, or on the next command. */
export function wake(): void {
  send('wake', {}).catch(console.warn);
}
