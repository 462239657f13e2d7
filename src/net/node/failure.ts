import type { FailureReason, RelayFailure } from '../../model/net/relay';

/** A failure whose cause the relay knows. */
export class RelayError extends Error {
  constructor(readonly reason: FailureReason | 'refused' | 'unreachable' | 'cut') {
    super(reason);
  }
}

/** Only the cause travels, never a library's own text. The app has the words for it. */
export function failureOf(error: unknown): RelayFailure {
  const reason = reasonOf(error);
  if (reason === 'refused' || reason === 'unreachable' || reason === 'cut')
    return { failure: reason, detail: reason };
  return { failure: 'other', reason, detail: reason ?? 'unknown' };
}

export function reasonOf(error: unknown): RelayError['reason'] | undefined {
  if (error instanceof RelayError) return error.reason;
  const { code } = error as NodeJS.ErrnoException;
  return CODES.find(([pattern]) => pattern.test(String(code)))?.[1];
}

const CODES: [RegExp, RelayError['reason']][] = [
  [
    /^(ENOTFOUND|EAI_|ECONNREFUSED|E(HOST|NET)(UNREACH|DOWN)|ETIMEDOUT|E(ADDRNOTAVAIL|AFNOSUPPORT))/,
    'unreachable',
  ],
  [/^(ECONNRESET|ECONNABORTED|EPIPE)$/, 'cut'],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, 'certificate-date'],
  [/ALTNAME|HOSTNAME_MISMATCH/, 'certificate-name'],
  [/^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/, 'certificate-chain'],
  [/^(ERR_SSL_|EPROTO$)/, 'handshake'],
  [/CERT|^INVALID_(CA|PURPOSE)$/, 'certificate-untrusted'],
];
