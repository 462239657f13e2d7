import ipaddr from 'ipaddr.js';

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === 'unicast';
  // On an IPv6-only network every IPv4 host appears under this prefix.
  if (parsed.range() === 'rfc6052' && parsed.parts[2] === 0)
    return isPublicAddress(parsed.toByteArray().slice(12).join('.'));
  return parsed.range() === 'unicast' && parsed.match(GLOBAL_IPV6);
}

const LOCAL_NAME = /^[^.]*$|\.(localhost|local|localdomain|internal|intranet|lan|home|corp|home\.arpa)$/;

/** Whether the name alone shows that its host is on this machine or a private network. */
export function isLocalName(name: string): boolean {
  return LOCAL_NAME.test(name.replace(/\.+$/, ''));
}
