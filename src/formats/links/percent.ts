import type { Bytes } from '../../lib/bytes';

/** The bytes of a string that holds one in each character, as header values and `atob` results do. */
export function bytesOfLatin1(text: string): Bytes {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** Decodes each run of escapes that is UTF-8, and leaves the others, and a stray `%`, as they stand. */
export function percentDecoded(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => {
    try {
      return decodeURIComponent(run);
    } catch {
      return run;
    }
  });
}
