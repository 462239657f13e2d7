/** A download's key: the link without credentials or fragment. */
export function keyOf(link: string): string {
  const url = new URL(link);
  url.username = url.password = url.hash = '';
  return url.href;
}

export function hostOf(link: string): string {
  const url = new URL(link);
  return url.host || url.protocol;
}

/** Unlike `URL.origin`, this also tells apart the hosts of a scheme such as `s3:`. */
export function sameOrigin(a: string, b: string): boolean {
  const [first, second] = [new URL(a), new URL(b)];
  return first.protocol === second.protocol && first.host === second.host;
}

/** Query parameters that sign a link or date its signature, on S3, GCS, Azure, CloudFront, Akamai and others. */
const SIGNATURE_PARAMETER =
  /^(x-(amz|goog)-.*|.*(sig|signature|token|secret|password|credential|hmac)|awsaccesskeyid|googleaccessid|key-pair-id|policy|expires?|exp|jwt|auth|(api|access|auth)[-_]?key|hdnts|md5|s[etpvr]|spr|sk(oid|tid|[tesv]))$/i;

/** The key without its signature. Two links that agree in this most likely name one file. */
export function unsignedOf(link: string): string {
  const url = new URL(keyOf(link));
  for (const name of [...url.searchParams.keys()])
    if (SIGNATURE_PARAMETER.test(name)) url.searchParams.delete(name);
  return url.href;
}

export function isSigned(link: string): boolean {
  return [...new URL(link).searchParams.keys()].some((name) => SIGNATURE_PARAMETER.test(name));
}

/** For logs. A secret can stand under any name, so every query value is masked. */
export function maskedOf(link: string): string {
  const url = new URL(keyOf(link));
  if (url.protocol === 'data:') return 'data:…';
  const query = url.search
    .slice(1)
    .replace(/[^&]+/g, (pair) => (pair.includes('=') ? `${pair.split('=')[0]}=***` : '***'));
  url.search = query;
  return url.href;
}
