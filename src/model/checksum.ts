/** Strongest first. `git-sha1` is SHA-1 over `blob <length>\0` and the bytes, as git names a file. */
export const ALGORITHMS = ['sha512', 'sha256', 'sha1', 'git-sha1', 'md5'] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

export interface Digest {
  algorithm: Algorithm;
  /** Lower case. */
  hex: string;
}

export interface Checksum extends Digest {
  from: 'user' | 'handler' | 'header' | 'metalink' | 'checksum-file';
  /** It came from a PGP-clearsigned file, whose signature is not checked. */
  signed?: boolean;
  /** The imported file that lists it under the download's name. */
  list?: ListOrigin;
}

export interface ListOrigin {
  name: string;
  /** No two lists have the same. */
  importedAt: number;
}

/** A checksum file that the user gave. */
export interface ChecksumList extends ListOrigin {
  entries: (Digest & { name?: string })[];
  /** It is PGP-clearsigned. The signature is not checked. */
  signed: boolean;
}

/** The user gave it, and not a host. */
export function isUsers(checksum: Checksum | undefined): boolean {
  return checksum?.from === 'user' || checksum?.from === 'checksum-file';
}

/** One hash for each `length` bytes of the file; the last piece may be shorter. */
export interface PieceHashes {
  algorithm: Algorithm;
  length: number;
  hashes: string[];
}

export function strongest<T extends { algorithm: Algorithm }>(candidates: readonly T[]): T | undefined {
  return candidates.toSorted((a, b) => ALGORITHMS.indexOf(a.algorithm) - ALGORITHMS.indexOf(b.algorithm))[0];
}
