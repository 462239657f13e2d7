import { createHash } from 'node:crypto';

/** A Metalink 4 for one file, with a SHA-1 for each piece, as a file to import. */
export function metalink(name: string, file: Buffer, urls: string[], pieceLength: number) {
  const hash = (algorithm: string, bytes: Buffer) => createHash(algorithm).update(bytes).digest('hex');
  const pieces = Array.from({ length: Math.ceil(file.length / pieceLength) }, (_, index) =>
    hash('sha1', file.subarray(index * pieceLength, (index + 1) * pieceLength)),
  );
  const xml = `<?xml version="1.0" encoding="UTF-8"?>
    <metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="${name}">
      <size>${file.length}</size>
      <hash type="sha-256">${hash('sha256', file)}</hash>
      <pieces length="${pieceLength}" type="sha-1">${pieces.map((piece) => `<hash>${piece}</hash>`).join('')}</pieces>
      ${urls.map((url) => `<url>${url}</url>`).join('')}
    </file></metalink>`;
  return { name: `${name}.meta4`, mimeType: 'application/metalink4+xml', buffer: Buffer.from(xml) };
}
