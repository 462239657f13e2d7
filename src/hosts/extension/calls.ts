// Calls between the extension's own parts. Unlike the browser's messages, a BroadcastChannel carries Blobs and
// Infinity, and nothing outside the extension's origin can reach it.
import type { CommandMessage, CommandResult } from '../../model/command';

interface Calls {
  command(message: CommandMessage): CommandResult | undefined;
  /** Takes up a download that failed in the browser's own list, by its id there. */
  takeUp(id: number): CommandResult;
  /** Gives a download back to the browser, by its key. False if the browser cannot get the file. */
  leave(key: string): boolean;
  createUrl(blob: Blob): string;
  revokeUrl(url: string): void;
  openFrame(address: string): void;
}

type Input<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
type Output<Name extends keyof Calls> = ReturnType<Calls[Name]>;

/** Never resolves if nothing serves the call. */
export function call<Name extends keyof Calls>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const [calls, answers] = [new BroadcastChannel(name), new BroadcastChannel(crypto.randomUUID())];
  signal?.addEventListener('abort', () => answers.close());
  return new Promise<Output<Name>>((resolve) => {
    answers.onmessage = ({ data }) => resolve(data);
    calls.postMessage({ input, answerTo: answers.name });
    calls.close();
  }).finally(() => answers.close());
}

export function serve<Name extends keyof Calls>(
  name: Name,
  answer: (input: Input<Name>) => Output<Name> | Promise<Output<Name>>,
): void {
  new BroadcastChannel(name).onmessage = async ({ data: { input, answerTo } }) => {
    const output = await answer(input);
    const answers = new BroadcastChannel(answerTo);
    answers.postMessage(output);
    answers.close();
  };
}
