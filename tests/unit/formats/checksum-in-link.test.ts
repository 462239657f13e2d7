import { expect, test } from 'vitest';
import { parseLinkList } from '../../../src/formats/lists/link-list';

const LINK = 'https://h.test/a.img';
const HEX = 'a1'.repeat(32);

test.each([`${LINK}\n${LINK}#sha256=${HEX}`, `${LINK}#sha256=${HEX}\n${LINK}`])(
  'a link given with and without its checksum is one file that has it (%#)',
  (text) => expect(parseLinkList(text).files).toMatchObject([{ checksum: { hex: HEX } }]),
);

test.each([
  [`${LINK}#sha256=${HEX}\n${LINK}#sha256=${'b2'.repeat(32)}`, 'two different checksums'],
  [`${LINK}#sha384=${'a1'.repeat(48)}`, 'SHA384 checksum cannot be checked'],
  [`${LINK}#sha3_256=${HEX}`, 'SHA3_256 checksum cannot be checked'],
  [`${LINK}#blake2b_256=${HEX}`, 'BLAKE2B_256 checksum cannot be checked'],
])('a checksum that cannot be used is refused with the cause (%#)', (text, cause) => {
  expect(parseLinkList(text).rejected).toMatchObject([
    { problem: { detail: expect.stringContaining(cause) } },
  ]);
});
