import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holdsSecretsFor, serviceLink } from '../../src/model/net/host-rule';
import { isPublicAddress } from '../../src/model/net/address';
import { mayConnect, parseAllowedHost, targetOf } from '../../src/net/node/address-rules';
import { parseFlags } from '../../src/hosts/node/flags';

describe('addresses', () => {
  test.each([
    ...['0.0.0.0', '127.0.0.1', '127.9.9.9', '10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1'],
    ...['169.254.1.1', '100.64.0.1', '224.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1', 'fe80::1%eth0'],
    ...['fd12::1', 'fec0::1', 'ff02::1', '::7f00:1', '2002:7f00:1::', '64:ff9b:1::808:808'],
  ])('%s is not public', (address) => expect(isPublicAddress(address)).toBe(false));

  test.each(['8.8.8.8', '172.32.0.1', '100.128.0.1', '2606:4700::1111'])('%s is public', (address) =>
    expect(isPublicAddress(address)).toBe(true),
  );

  test('an IPv4 address is judged alike in each of its IPv6 forms', () => {
    const octet = fc.nat(255);
    const first = fc.oneof(octet, fc.constantFrom(10, 127, 169, 172, 192));
    fc.assert(
      fc.property(
        fc.tuple(first, octet, octet, octet),
        fc.constantFrom('::ffff:', '64:ff9b::'),
        (parts, prefix) => {
          const { hostname } = targetOf(new URL(`http://[${prefix}${parts.join('.')}]`));
          expect(isPublicAddress(hostname)).toBe(isPublicAddress(parts.join('.')));
        },
      ),
      { seed: 1, numRuns: 1000 },
    );
  });

  test.each([
    ['nas.local', 'http://nas.local:8080', '192.168.1.5', true],
    [' NAS.local:8080/ ', 'http://nas.local:8080', '192.168.1.5', true],
    ['nas.local:8080', 'http://nas.local:8081', '192.168.1.5', false],
    ['nas.local:80', 'http://nas.local', '192.168.1.5', true],
    ['nas.local:80', 'https://nas.local', '192.168.1.5', false],
    ['ftp://nas.local/pub', 'ftp://nas.local', '192.168.1.5', true],
    ['nas.local', 'http://nas.local.example', '192.168.1.5', false],
    ['192.168.1.5', 'http://nas.local', '192.168.1.5', true],
    ['192.168.1.5', 'http://nas.local', '192.168.1.50', false],
    ['::1', 'http://[::1]:81', '::1', true],
    ['[::1]:81', 'http://[::1]:82', '::1', false],
    ['nas.local', 'http://example.org', '8.8.8.8', true],
  ])('--allow-host %s, %s at %s: %s', (flag, link, address, expected) => {
    expect(mayConnect(targetOf(new URL(link)), address, [parseAllowedHost(flag)!])).toBe(expected);
  });
});

describe('flags', () => {
  test('an origin is taken from any address of the app', () => {
    const args = [
      '--allow-origin',
      'https://Example.org/tools/keepbytes/',
      '--allow-origin=http://a.test:81',
    ];
    expect(parseFlags(args).allowedOrigins).toEqual(['https://example.org', 'http://a.test:81']);
  });

  test.each([
    ['--port', 'eighty'],
    ['--port', '70000'],
    ['--allow-host', '*'],
    ['--allow-host', '10.0.0.0/8'],
    ['--allow-host', 'a,b'],
    ['--allow-origin', '*'],
    ['--allow-origin', 'null'],
    ['--allow-origin', 'file:///app'],
  ])('%s %s is refused by name', (flag, value) => {
    expect(() => parseFlags([flag, value])).toThrow(new RegExp(`^${flag} needs`));
  });
});

describe('host rules', () => {
  test.each([
    [{ host: 'a.test' }, 'https://a.test/x', true],
    [{ host: 'a.test' }, 'http://a.test/x', false],
    [{ host: 'a.test' }, 'ftp://a.test/x', false],
    [{ host: 'a.test' }, 'https://a.test:8443/x', false],
    [{ host: 'a.test' }, 'https://cdn.a.test/x', false],
    [{ host: 'a.test', scheme: 'http' }, 'http://a.test/x', true],
    [{ host: 'a.test:81' }, 'http://a.test:81/x', true],
    [{ host: 'a.test:81', scheme: 'https' }, 'http://a.test:81/x', false],
  ])('the secrets of %o go to %s: %s', (rule, link, expected) => {
    expect(holdsSecretsFor(rule, new URL(link))).toBe(expected);
  });

  test('any link reaches a fetch service as one query value', () => {
    fc.assert(
      fc.property(fc.webUrl({ withQueryParameters: true }), (link) => {
        const { searchParams } = new URL(serviceLink('https://s.test/?key=1&url={url}', link));
        expect([...searchParams]).toEqual([
          ['key', '1'],
          ['url', link],
        ]);
      }),
      { seed: 1 },
    );
  });
});
