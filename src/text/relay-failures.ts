import type { FailureReason } from '../model/net/relay';

const TABLE: Record<FailureReason, (host: string) => string> = {
  'certificate-date': (host) =>
    `The certificate of ${host} has expired, or is not valid yet. Check this computer’s date. If that is right, only the site can mend it.`,
  'certificate-name': (host) =>
    `${host} shows a certificate for another name. If this network has a Wi-Fi portal, sign in there; if not, check the link.`,
  'certificate-chain': (host) =>
    `The certificate of ${host} cannot be verified: its intermediate certificate is missing, or comes from an unknown authority. If you trust that authority, name its file in NODE_EXTRA_CA_CERTS and restart KeepBytes.`,
  'certificate-untrusted': (host) =>
    `The certificate of ${host} comes from an authority that this computer does not trust. If you do, name its file in NODE_EXTRA_CA_CERTS and restart KeepBytes.`,
  handshake: (host) =>
    `No secure connection to ${host} could be agreed: it has no TLS on that port, or only an outdated one. Check the link’s scheme and port.`,
  'no-tls': (host) => `${host} does not offer FTP over TLS. Use its ftp:// link if you accept plain FTP.`,
  'proxy-setting': () =>
    'HTTPS_PROXY, HTTP_PROXY or ALL_PROXY holds no proxy address that KeepBytes can use. Give one such as http://proxy.example:3128 or socks5h://localhost:1080, and restart KeepBytes.',
  'proxy-down': () =>
    'The proxy that HTTPS_PROXY, HTTP_PROXY or ALL_PROXY names cannot be reached. Start it, or restart KeepBytes without that setting.',
  'proxy-login': () =>
    'The proxy asks for a login, or did not accept the one given. Put it in the proxy’s address, as in http://user:password@proxy.example:3128, and restart KeepBytes.',
  'proxy-refused': (host) =>
    `The proxy refuses to connect to ${host}. Add that host to NO_PROXY and restart KeepBytes, or ask whoever runs the proxy.`,
  'placeholder-address': (host) =>
    `A proxy or VPN on this network gives a placeholder address (198.18.0.0/15) for ${host}, which the relay refuses. Restart KeepBytes with:`,
  'malformed-reply': (host) =>
    `${host} answered with something that is not HTTP. Check the link’s scheme and port.`,
  'two-lengths': (host) =>
    `${host} announced two different lengths for this file, so its end cannot be known. Give a link to another copy.`,
  'bad-request': () =>
    'This request cannot be sent: the link, login or a header holds a line break or another forbidden character, or is longer than 1 MiB. Correct it.',
};

export function relayFailureText(host: string, reason?: FailureReason): string {
  return reason
    ? TABLE[reason](host)
    : `The relay could not fetch from ${host}. Open the link to see whether it works.`;
}
