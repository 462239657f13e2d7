import type { ServicePort } from '../../../app/ports';
import {
  ENGINE_LOCK,
  NEWS_CHANNEL,
  NEWS_LOCK,
  type CommandInput,
  type CommandMessage,
  type CommandName,
  type CommandOutput,
  type CommandResult,
  type News,
} from '../../../model/command';
import { ProblemError } from '../../../model/problem';

/** Resolves with the worker's answer, or with undefined where that worker was replaced. */
export type Post = (message: CommandMessage, signal: AbortSignal) => Promise<CommandResult | undefined>;

export interface WorkerLink {
  /** Resolves once there is a worker to send to. */
  connect(): Promise<Post>;
  savesItself: boolean;
}

const LOOK_EVERY_MS = 100;
const START_WITHIN_MS = 10_000;

/** A worker that is stopped or replaced never answers, so a command then goes to its successor. */
export function serviceInWorker({ connect, savesItself }: WorkerLink): ServicePort {
  return {
    savesItself,
    isRunning: () => isHeld(NEWS_LOCK),
    onNews(listener) {
      new BroadcastChannel(NEWS_CHANNEL).onmessage = ({ data }: MessageEvent<News>) => listener(data);
    },
    async send<Name extends CommandName>(name: Name, input: CommandInput<Name>) {
      const message: CommandMessage<Name> = { type: 'command', name, input };
      for (;;) {
        const post = await connect();
        const asking = new AbortController();
        const answer = await Promise.race([post(message, asking.signal), engineGone(asking.signal)]).finally(
          () => asking.abort(),
        );
        if (answer && 'problem' in answer) throw new ProblemError(answer.problem);
        if (answer) return answer.output as CommandOutput<Name>;
      }
    },
  };
}

/** No event says that a worker was stopped, but the browser then releases the lock that its engine held. */
async function engineGone(signal: AbortSignal): Promise<void> {
  for (let waited = 0; waited < START_WITHIN_MS && !signal.aborted; waited += LOOK_EVERY_MS) {
    if (await engineIsRunning()) break;
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  await navigator.locks.request(ENGINE_LOCK, { mode: 'shared', signal }, () => {});
}

export function engineIsRunning(): Promise<boolean> {
  return isHeld(ENGINE_LOCK);
}

async function isHeld(lock: string): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name, mode }) => name === lock && mode === 'exclusive');
}
