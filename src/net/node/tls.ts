import { constants, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { isIP, type Socket } from 'node:net';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import { reasonOf, RelayError } from './failure';

/** Where Debian, Red Hat, SUSE, and Alpine, macOS and the BSDs keep the system's certificates. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const MOST_MISSING = 3;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** A verified TLS connection over what `open` gives, which it may call twice. */
export type Secure = (
  hostname: string,
  open: () => Promise<Socket>,
  signal: AbortSignal,
) => Promise<tls.TLSSocket>;

export interface Trust {
  secure: Secure;
  /** For a library that makes the connection itself. */
  optionsFor(hostname: string): tls.ConnectionOptions;
}

/** `fetchIssuer` fetches a link that a host's certificate names, and must keep the address rules. */
export function createTrust(
  env: NodeJS.ProcessEnv,
  fetchIssuer: (link: string, signal: AbortSignal) => Promise<Buffer>,
): Trust {
  let roots: string[] | undefined;
  let secureContext: tls.SecureContext | undefined;
  const intermediates = new Set<string>();

  function optionsFor(host: string): tls.ConnectionOptions {
    roots ??= trustedRoots(env);
    secureContext ??= tls.createSecureContext({
      ca: [...roots, ...intermediates],
      // Browsers still connect to hosts that lack RFC 5746.
      secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    });
    return { host, servername: isIP(host) ? undefined : host, secureContext, rejectUnauthorized: true };
  }

  /** The handshake may finish with a bad chain, so that the chain can be read. Nothing is sent before the verdict. */
  async function handshake(hostname: string, socket: Socket, signal: AbortSignal): Promise<tls.TLSSocket> {
    const options = {
      ...optionsFor(hostname),
      socket,
      rejectUnauthorized: false,
      ALPNProtocols: ['http/1.1'],
    };
    const secured = tls.connect(options).on('error', () => socket.destroy());
    await once(secured, 'secureConnect', { signal }).catch((error: unknown) => {
      secured.destroy();
      throw error;
    });
    return secured;
  }

  /** As a browser does, follows the links to the issuers that the host left out. */
  async function completeChain(last: X509Certificate, signal: AbortSignal): Promise<boolean> {
    const fetched: X509Certificate[] = [];
    while (fetched.length < MOST_MISSING) {
      const link = /^CA Issuers - URI:(http:\S+)$/m.exec(last.infoAccess ?? '')?.[1];
      const issuer = link && new X509Certificate(await fetchIssuer(link, signal));
      // One that signs itself would become a root here.
      if (!issuer || !isIssuerOf(last, issuer) || issuer.checkIssued(issuer)) return false;
      fetched.push((last = issuer));
      if (!roots?.some((root) => isIssuerOf(issuer, new X509Certificate(root)))) continue;
      for (const certificate of fetched) intermediates.add(certificate.toString());
      secureContext = undefined;
      return true;
    }
    return false;
  }

  async function secure(...[hostname, open, signal]: Parameters<Secure>): Promise<tls.TLSSocket> {
    for (let isSecondTry = false; ; isSecondTry = true) {
      const socket = await handshake(hostname, await open(), signal);
      if (socket.authorized) return socket;
      const reason = reasonOf({ code: socket.authorizationError }) ?? 'certificate-untrusted';
      const last = lastOfChain(socket.getPeerCertificate(true));
      socket.destroy();
      const mayMend = reason === 'certificate-chain' && !isSecondTry;
      if (!mayMend || !(await completeChain(last, signal).catch(() => false))) throw new RelayError(reason);
    }
  }

  return { secure, optionsFor };
}

function lastOfChain(certificate: tls.DetailedPeerCertificate): X509Certificate {
  const seen = new Set([certificate]);
  while (certificate.issuerCertificate && !seen.has(certificate.issuerCertificate))
    seen.add((certificate = certificate.issuerCertificate));
  return new X509Certificate(certificate.raw);
}

function isIssuerOf(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return issuer.ca && certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);
}

/** Node's own list, and the system's, where a company or a user adds an authority. */
function trustedRoots({
  SSL_CERT_FILE,
  SSL_CERT_DIR = '',
  NODE_EXTRA_CA_CERTS,
}: NodeJS.ProcessEnv): string[] {
  const inFolders = SSL_CERT_DIR.split(delimiter).flatMap((folder) =>
    unlessMissing(() => readdirSync(folder).map((name) => join(folder, name))),
  );
  const files = [...BUNDLES, ...inFolders, SSL_CERT_FILE ?? [], NODE_EXTRA_CA_CERTS ?? []].flat();
  const fromFiles = files.flatMap((file) =>
    unlessMissing(() => readFileSync(file, 'latin1').match(PEM) ?? []),
  );
  // From Node 22.15 on, this reads the keychain of macOS and the store of Windows.
  const fromSystem =
    (tls as { getCACertificates?(type: 'system'): string[] }).getCACertificates?.('system') ?? [];
  return [...new Set([...tls.rootCertificates, ...fromFiles, ...fromSystem])];
}

function unlessMissing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
