import type { FileRequest, Reply, Send } from '../engine/ports';
import type { Clock } from '../lib/waiting';
import type { Listing } from '../model/jobs/listing';
import type { Settings } from '../model/settings';

export type { Send };

export interface HandlerContext {
  settings: Settings;
  clock: Clock;
  /** The default: host rules, then the direct route or the relay. Takes http, https, ftp and data links. */
  send: Send;
}

/**
 * Teaches KeepBytes a scheme or a site. Throw a `ProblemError` for a cause that has a sentence in the UI;
 * anything else that is thrown fails this one link, under the handler's name.
 */
export interface Handler {
  name: string;
  schemes: readonly string[];
  /** Narrows the handler to some links of those schemes. */
  matches?(url: URL, settings: Settings): boolean;
  /** Narrows `expand` further, where the link itself shows that it is a plain file. */
  expands?(url: URL): boolean;
  /** Turns a link into the file or files that it stands for. */
  expand?(url: URL, context: HandlerContext): Promise<Listing>;
  /** Performs a request itself, or calls `context.send` with steps before and after. */
  request?(request: FileRequest, context: HandlerContext): Promise<Reply>;
}
