// What ties a later reply to the file that was clicked.
import type { Reply } from '../../../../engine/ports';

export type Headed = Pick<Reply, 'header'>;

const VALIDATORS = ['etag', 'last-modified'];

export function lengthOf(reply: Headed): number {
  return Number(reply.header('content-length'));
}

export function hasValidator(reply: Headed): boolean {
  return VALIDATORS.some((name) => reply.header(name));
}

/** A 206 may leave a header out, but the two must share a validator. */
export function isSameFile(a: Headed, b: Headed): boolean {
  // The browser's two interfaces decode what is not ASCII differently.
  const ascii = (reply: Headed, name: string): string | undefined =>
    reply.header(name)?.replace(/[^ -~]/g, '');
  const shared = [...VALIDATORS, 'content-type', 'content-disposition'].filter(
    (name) => a.header(name) && b.header(name),
  );
  return (
    shared.some((name) => VALIDATORS.includes(name)) &&
    shared.every((name) => ascii(a, name) === ascii(b, name))
  );
}
