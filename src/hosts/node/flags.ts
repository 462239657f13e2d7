import { parseArgs } from 'node:util';
import { DEFAULT_PORT } from '../../model/net/relay';
import { parseAllowedHost, type AllowedHost } from '../../net/node/address-rules';
import { readPublicUrl } from './pairing';

export const USAGE = `Usage: keepbytes [options]
       keepbytes get LINK...    download straight to disk; see keepbytes get --help
       keepbytes reap LINK      mirror a site; see keepbytes reap --help

Alone, it serves the KeepBytes app on this machine, and relays for hosts that a web page cannot read.

  --port N                  listen on this port (default ${DEFAULT_PORT}); each port has its own downloads
  --no-open                 do not open the browser
  --allow-host HOST[:PORT]  let the relay reach this loopback or private host (repeatable)
  --allow-origin URL        let the KeepBytes app at this address use the relay (repeatable)
  --public-url URL          serve behind your https proxy at this address; the relay then needs a key
  --pair                    with --public-url: print the link that pairs a browser, and exit
  --new-key                 with --public-url: make a new key, which unpairs every browser
  --browse FOLDER           in place of the app, serve an exported site, read-only, on a free port
  --allow-placeholder-dns   behind a proxy whose DNS answers with 198.18.0.0/15, connect to those addresses
  -h, --help                show this text
  -v, --version             show the version

The relay honours HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY.`;

export interface Flags {
  port: number;
  open: boolean;
  allowedHosts: AllowedHost[];
  allowPlaceholders: boolean;
  allowedOrigins: string[];
  publicUrl?: string;
  pair: boolean;
  newKey: boolean;
  browse?: string;
  help: boolean;
  version: boolean;
}

/** Throws an error whose message is meant for the user. */
export function parseFlags(args: string[]): Flags {
  const { values } = parseArgs({
    args,
    options: {
      port: { type: 'string' },
      'public-url': { type: 'string' },
      pair: { type: 'boolean', default: false },
      'new-key': { type: 'boolean', default: false },
      browse: { type: 'string' },
      'no-open': { type: 'boolean', default: false },
      'allow-host': { type: 'string', multiple: true, default: [] },
      'allow-origin': { type: 'string', multiple: true, default: [] },
      'allow-placeholder-dns': { type: 'boolean', default: false },
      help: { type: 'boolean', short: 'h', default: false },
      version: { type: 'boolean', short: 'v', default: false },
    },
  });
  const { browse, pair, 'new-key': newKey, 'public-url': publicUrl } = values;
  if ((pair || newKey) && publicUrl === undefined) throw new Error('--pair and --new-key need --public-url.');
  if (pair && newKey)
    throw new Error(
      'A running KeepBytes would keep its old key. Stop it, and start it with --new-key alone.',
    );
  if (browse !== undefined && publicUrl !== undefined)
    throw new Error('--browse serves this machine alone. Leave out --public-url.');
  const port = values.port === undefined ? (browse === undefined ? DEFAULT_PORT : 0) : readPort(values.port);
  if (browse !== undefined && port === DEFAULT_PORT)
    throw new Error(
      `Port ${port} is the app's, where a site's scripts could read your downloads. Leave out --port.`,
    );
  return {
    port,
    browse,
    publicUrl: publicUrl === undefined ? undefined : readPublicUrl(publicUrl),
    pair,
    newKey,
    open: !values['no-open'],
    allowedHosts: values['allow-host'].map(readHost),
    allowedOrigins: values['allow-origin'].map(readOrigin),
    allowPlaceholders: values['allow-placeholder-dns'],
    help: values.help,
    version: values.version,
  };
}

function readPort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65_535) return Number(text);
  throw new Error(`--port needs a number up to 65535, not "${text}".`);
}

function readHost(text: string): AllowedHost {
  const host = parseAllowedHost(text);
  if (host) return host;
  throw new Error(`--allow-host needs one host, such as nas.local or 192.168.1.5:8080, not "${text}".`);
}

function readOrigin(text: string): string {
  // `URL.origin` is "null" for these.
  const extension = /^\s*((chrome|moz)-extension:\/\/[\w-]+)(\/|\s*$)/.exec(text)?.[1];
  if (extension) return extension;
  if (/^\s*https?:\/\/[^*,]+$/i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new Error(`--allow-origin needs one address, such as https://downloads.example.com, not "${text}".`);
}
