/** When a signed link says that it expires, in the forms of S3, GCS, CloudFront, Azure and Akamai. */
export function expiryOf(link: string): number | undefined {
  const query = new Map([...new URL(link).searchParams].map(([name, value]) => [name.toLowerCase(), value]));
  const signedAt = query.get('x-amz-date') ?? query.get('x-goog-date');
  const lifetime = query.get('x-amz-expires') ?? query.get('x-goog-expires');
  const candidates = [
    Date.parse(signedAt?.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, '$1-$2-$3T$4:$5:$6Z') ?? '') +
      Number(lifetime) * 1000,
    query.has('sig') ? Date.parse(query.get('se') ?? '') : NaN,
    Number(/^\d{10}$/.exec(query.get('expires') ?? query.get('exp') ?? '')?.[0]) * 1000,
    Number(/\bexp=(\d{10})\b/.exec(query.get('hdnts') ?? '')?.[1]) * 1000,
  ];
  return candidates.find(Number.isFinite);
}
