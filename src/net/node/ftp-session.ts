import type { Socket } from 'node:net';
import { Client, enterPassiveModeIPv6, FTPError, type FTPContext, type FTPResponse } from 'basic-ftp';
import { connectForPassiveTransfer, parsePasvResponse } from 'basic-ftp/dist/transfer.js';
import { targetOf, type AddressRules } from './address-rules';
import { connectToAny, resolveAllowed } from './connect';
import { reasonOf, RelayError } from './failure';
import type { Trust } from './tls';

export interface FtpOptions extends AddressRules {
  trust: Trust;
}

/** `explicit` turns to TLS after the greeting, and `implicit` speaks it from the first byte. */
export type Security = 'plain' | 'explicit' | 'implicit';

/** Commands and names are bytes, one to a character, since a server may hold names in any encoding. */
export function createClient(): Client {
  // No timeout: the app decides when a host has stalled.
  const client = new Client(0);
  client.ftp.encoding = 'latin1';
  client.prepareTransfer = openDataConnection;
  return client;
}

export async function connect(
  client: Client,
  url: URL,
  security: Security,
  options: FtpOptions,
  signal: AbortSignal,
): Promise<void> {
  const { hostname } = targetOf(url);
  const port = Number(url.port) || (security === 'implicit' ? 990 : 21);
  const addresses = await resolveAllowed({ hostname, port }, options);
  const open = (): Promise<Socket> => connectToAny(addresses, port, signal);
  client.ftp.socket = await (security === 'implicit' ? options.trust.secure(hostname, open, signal) : open());
  if (security === 'implicit') client.ftp.tlsOptions = options.trust.optionsFor(hostname);
  await client.ftp.handle(undefined, (greeting, task) => {
    if (greeting instanceof Error) task.reject(greeting);
    else if (greeting.code >= 200) task.resolve(greeting);
  });
  if (security !== 'explicit') return;
  await client.useTLS(options.trust.optionsFor(hostname)).catch((error: unknown) => {
    throw new RelayError(error instanceof FTPError ? 'no-tls' : (reasonOf(error) ?? 'handshake'));
  });
}

export function demandsTls(error: unknown): boolean {
  if (!(error instanceof FTPError)) return false;
  return [521, 522, 534].includes(error.code) || /\b(ssl|tls|encrypt\w*|cleartext)\b/i.test(error.message);
}

/** Data comes from the address that was judged, whatever PASV names: behind NAT that is a private one. */
async function openDataConnection(ftp: FTPContext): Promise<FTPResponse> {
  return enterPassiveModeIPv6(ftp).catch(async () => {
    const reply = await ftp.request('PASV');
    await connectForPassiveTransfer(
      ftp.socket.remoteAddress ?? '',
      parsePasvResponse(reply.message).port,
      ftp,
    );
    return reply;
  });
}
