// A ZIP does not say which code page its old names are in. The format's own is 437, and Windows used the system's.

/**
 * Each with the shape of a word in it, over bytes read as Latin-1. A Western name has its accented letters singly among
 * plain ones, and so fits none. The narrower of two shapes comes first.
 */
const WORDS: [encoding: string, word: RegExp][] = [
  ['shift_jis', /(?:\x81[\x40-\x7e]|\x82[\x9f-\xf1]|[\x83\x88-\x9f\xe0-\xea][\x40-\x7e\x80-\xfc])+/g],
  ['euc-kr', /(?:[\xb0-\xc8][\xa1-\xfe])+/g],
  ['ibm866', /(?<![a-z])[\x80-\xaf\xe0-\xf1]+(?![a-z])/gi],
  ['gbk', /(?:[\xa1-\xa9\xb0-\xf7][\xa1-\xfe])+/g],
  ['big5', /(?:[\xa1\xa4-\xc6\xc9-\xf9][\x40-\x7e\xa1-\xfe])+/g],
];
const HIGH = /[\x80-\xff]/;

/** The encoding that all these names fit, or undefined for code page 437. */
export function encodingOfNames(names: readonly Uint8Array[]): string | undefined {
  const text = names.map((name) => String.fromCharCode(...name)).join('/');
  return WORDS.find(
    ([, word]) =>
      !HIGH.test(text.replace(word, '')) &&
      text.match(word)?.some((found) => found.length >= 4 && /[\x80-\xff]{2}|\x83.\x83/.test(found)),
  )?.[0];
}
