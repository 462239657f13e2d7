import type { FailureReason } from '../model/net/relay';

/** The next step is the same in every front end: it lies with the link, or with the computer that connects. */
interface FailureWords {
  cause: string;
  next: string;
}

const TABLE: Record<FailureReason, (host: string) => FailureWords> = {
  'certificate-date': (host) => ({
    cause: `The certificate of ${host} has expired, or is not valid yet.`,
    next: 'Check this computer’s date. If that is right, only the site can mend it.',
  }),
  'certificate-name': (host) => ({
    cause: `${host} shows a certificate for another name.`,
    next: 'If this network has a Wi-Fi portal, sign in there; if not, check the link.',
  }),
  'certificate-chain': (host) => ({
    cause: `The certificate of ${host} cannot be verified: its intermediate certificate is missing, or comes from an unknown authority.`,
    next: 'If you trust that authority, name its file in NODE_EXTRA_CA_CERTS and restart KeepBytes.',
  }),
  'certificate-untrusted': (host) => ({
    cause: `The certificate of ${host} comes from an authority that this computer does not trust.`,
    next: 'If you do, name its file in NODE_EXTRA_CA_CERTS and restart KeepBytes.',
  }),
  handshake: (host) => ({
    cause: `No secure connection to ${host} could be agreed: it has no TLS on that port, or only an outdated one.`,
    next: 'Check the link’s scheme and port.',
  }),
  'no-tls': (host) => ({
    cause: `${host} does not offer FTP over TLS.`,
    next: 'Use its ftp:// link if you accept plain FTP.',
  }),
  'proxy-setting': () => ({
    cause: 'HTTPS_PROXY, HTTP_PROXY or ALL_PROXY holds no proxy address that KeepBytes can use.',
    next: 'Give one such as http://proxy.example:3128 or socks5h://localhost:1080, and restart KeepBytes.',
  }),
  'proxy-down': () => ({
    cause: 'The proxy that HTTPS_PROXY, HTTP_PROXY or ALL_PROXY names cannot be reached.',
    next: 'Start it, or restart KeepBytes without that setting.',
  }),
  'proxy-login': () => ({
    cause: 'The proxy asks for a login, or did not accept the one given.',
    next: 'Put it in the proxy’s address, as in http://user:password@proxy.example:3128, and restart KeepBytes.',
  }),
  'proxy-refused': (host) => ({
    cause: `The proxy refuses to connect to ${host}.`,
    next: 'Add that host to NO_PROXY and restart KeepBytes, or ask whoever runs the proxy.',
  }),
  'placeholder-address': (host) => ({
    cause: `A proxy or VPN on this network gives a placeholder address (198.18.0.0/15) for ${host}, which the relay refuses.`,
    next: 'Restart KeepBytes with:',
  }),
  'malformed-reply': (host) => ({
    cause: `${host} answered with something that is not HTTP.`,
    next: 'Check the link’s scheme and port.',
  }),
  'two-lengths': (host) => ({
    cause: `${host} announced two different lengths for this file, so its end cannot be known.`,
    next: 'Give a link to another copy.',
  }),
  'bad-request': () => ({
    cause:
      'This request cannot be sent: the link, login or a header holds a line break or another forbidden character, or is longer than 1 MiB.',
    next: 'Correct it.',
  }),
};

export function relayFailureOf(host: string, reason?: FailureReason): FailureWords {
  return reason
    ? TABLE[reason](host)
    : { cause: `The relay could not fetch from ${host}.`, next: 'Open the link to see whether it works.' };
}
