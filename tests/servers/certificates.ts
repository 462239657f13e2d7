import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { program } from './programs';

export interface Certificate {
  key: Buffer;
  cert: Buffer;
  keyFile: string;
  certFile: string;
}

export interface CertificateOptions {
  /** Absent: it signs itself. */
  issuer?: Certificate;
  /** Where it says that its issuer can be fetched. */
  issuerLink?: string;
  /** Absent: it is an authority. */
  address?: string;
}

export function makeCertificate(
  folder: string,
  name: string,
  { issuer, issuerLink, address }: CertificateOptions = {},
): Certificate {
  const [keyFile, certFile] = [path.join(folder, `${name}.key`), path.join(folder, `${name}.pem`)];
  const extensions = [
    `basicConstraints=critical,CA:${address ? 'FALSE' : 'TRUE'}`,
    ...(address ? [`subjectAltName=IP:${address}`] : []),
    ...(issuerLink ? [`authorityInfoAccess=caIssuers;URI:${issuerLink}`] : []),
  ];
  const args = [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' '),
    ...['-subj', `/CN=${name}`, '-keyout', keyFile, '-out', certFile],
    ...(issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : []),
    ...extensions.flatMap((extension) => ['-addext', extension]),
  ];
  execFileSync(program('openssl'), args, { stdio: 'pipe' });
  return { key: readFileSync(keyFile), cert: readFileSync(certFile), keyFile, certFile };
}
