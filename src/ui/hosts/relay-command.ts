import { DEFAULT_PORT } from '../../model/net/relay';
import { library } from '../state/library.svelte';

/** Hosts that the relay is sure to refuse. It judges the others when it has their address. */
const PLAINLY_LOCAL =
  /^(localhost|[\w.-]+\.(local|lan)|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+|\[::1\])(:\d+)?$/;

/** A URL's host may hold `$`, quotes and `;`, and this goes into a shell. */
export function allowHostFlag(host: string): string {
  if (/^\[[\da-f:]+\](:\d+)?$/.test(host)) return `--allow-host "${host}"`;
  return `--allow-host ${/^\w[\w.:-]*$/.test(host) ? host : 'HOST'}`;
}

/** The command that lets this very app use a local relay to reach `host`. */
export function relayCommand(host: string): string {
  const { port } = new URL(library.settings.relayAddress);
  return [
    `keepbytes --no-open --allow-origin ${location.origin}`,
    port && port !== String(DEFAULT_PORT) && `--port ${port}`,
    PLAINLY_LOCAL.test(host) && allowHostFlag(host),
  ]
    .filter(Boolean)
    .join(' ');
}
