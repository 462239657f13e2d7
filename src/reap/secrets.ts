import { isSigned, unsignedOf } from '../model/link';

/** Narrower than `isSigned`, which also takes a forum's `?st=20` for part of a signature. */
const SECRET_PARAMETER =
  /[?&][^=&]*(sig|signature|token|secret|password|credential|hmac|jwt|auth|key|hdnts)=/i;

/** The link may open something to whoever reads it, and so stays out of an export's names and records. */
export function bearsSecret(link: string): boolean {
  return SECRET_PARAMETER.test(link) && isSigned(link);
}

export function withoutSecrets(link: string): string {
  return bearsSecret(link) ? unsignedOf(link) : link;
}
