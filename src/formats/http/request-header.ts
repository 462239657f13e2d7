import type { FileSpec } from '../../model/download';
import { authorizationOf } from '../../model/net/host-rule';
import { unusable } from '../unusable';

/** These describe one request of the program that they were copied from, and would spoil a ranged download. */
const NOT_CARRIED =
  /^(range|if-.*|accept-(encoding|language)|connection|keep-alive|host|content-(length|type)|te|priority|cache-control|pragma|dnt|sec-.*|upgrade-insecure-requests|proxy-.*)$/;

/** Reads a `Name: value` line. The name comes back in lower case. */
export function parseHeaderLine(line: string): [name: string, value: string] | undefined {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)\s*[:;]([\t -~\xa0-\xff]*)$/.exec(line.trim()) ?? [];
  return name && value !== undefined ? [name.toLowerCase(), value.trim()] : undefined;
}

/** Adds a `Name: value` line to the file's headers. */
export function addHeader(file: FileSpec, line: string): void {
  const [name, value] = parseHeaderLine(line) ?? [];
  if (!name)
    throw unusable('A header here is not of the form "Name: value" in Latin letters. Correct or remove it.');
  if (value && !NOT_CARRIED.test(name)) file.headers = { ...file.headers, [name]: value };
}

export function addLogin(file: FileSpec, userAndPassword: string): void {
  const [user = '', ...rest] = userAndPassword.split(':');
  addHeader(file, `authorization: ${authorizationOf({ user, password: rest.join(':') })}`);
}
