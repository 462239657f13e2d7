// What an address may do, by who named it. The extension can reach and sign in to whatever the user can.
import ipaddr from 'ipaddr.js';
import { parseUrl } from '../../../formats/links/url';
import { isLocalName, isPublicAddress } from '../../../model/net/address';
import { ruleFor, type Settings } from '../../../model/settings';
import { isWebLink, siteOf } from '../sites';

export interface Hop {
  url: string;
  /** Where its redirects began. */
  link: string;
  suppliedBy?: string;
  /** `null` for a sandboxed page, which is of no site. */
  clickedOn?: string;
}

export function isPrivate(link: string): boolean {
  const host = new URL(link).hostname.replace(/^\[|[\].]$/g, '');
  return ipaddr.isValid(host) ? !isPublicAddress(host) : isLocalName(host);
}

/** A private host must be the user's own choice: by a link, a redirect from a private link, or the settings. */
export function mayReach({ url, link, suppliedBy }: Hop, settings: Settings): boolean {
  if (!isPrivate(url) || ruleFor(settings, url)) return true;
  if (suppliedBy === undefined && isPrivate(link)) return true;
  const services = settings.hostRules.map(({ service }) => service);
  const named = [suppliedBy, settings.s3.endpoint, ...Object.values(settings.endpoints), ...services];
  return named.some((own = '') => parseUrl(own)?.hostname === new URL(url).hostname);
}

/** `lax` leaves out the SameSite=Strict ones, as a click from another site does. */
export function cookiesFor({ url, suppliedBy, clickedOn }: Hop): 'all' | 'lax' | 'none' {
  const isOfSite = (other: string): boolean => isWebLink(other) && siteOf(other) === siteOf(url);
  if (suppliedBy !== undefined && !isOfSite(suppliedBy)) return 'none';
  return clickedOn && !isOfSite(clickedOn) ? 'lax' : 'all';
}
