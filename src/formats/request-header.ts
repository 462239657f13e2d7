import type { FileSpec } from '../model/download';
import { unusable } from './link-set';

/** These describe one request of the program that they were copied from, and would spoil a ranged download. */
const NOT_CARRIED =
  /^(range|if-.*|accept-(encoding|language)|connection|keep-alive|host|content-(length|type)|te|priority|cache-control|pragma|dnt|sec-.*|upgrade-insecure-requests|proxy-.*)$/;

/** Adds a `Name: value` line to the file's headers. */
export function addHeader(file: FileSpec, line: string): void {
  const [, name, value] = /^([\w!#$%&'*+.^`|~-]+)\s*[:;]([\t -~\xa0-\xff]*)$/.exec(line.trim()) ?? [];
  if (!name || value === undefined)
    throw unusable('A header here is not of the form "Name: value" in Latin letters. Correct or remove it.');
  if (value.trim() && !NOT_CARRIED.test(name.toLowerCase()))
    file.headers = { ...file.headers, [name.toLowerCase()]: value.trim() };
}

export function addLogin(file: FileSpec, userAndPassword: string): void {
  const bytes = new TextEncoder().encode(userAndPassword);
  addHeader(file, `authorization: Basic ${btoa(String.fromCharCode(...bytes))}`);
}
