// The key that `--public-url` asks of every browser: its file, and the link that hands it over.
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { KEY_FRAGMENT, KEY_SHAPE } from '../../model/net/relay';

const OWNER_ONLY = 0o600;

export interface Key {
  text: string;
  /** It is not in its file until it is announced, so a start that fails leaves the old key in force. */
  isNew: boolean;
}

function keyFile(): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  return join(XDG_CONFIG_HOME || APPDATA || join(homedir(), '.config'), 'keepbytes', 'key');
}

export function loadKey(renew: boolean): Key {
  const file = keyFile();
  if (renew || !existsSync(file)) return { text: randomBytes(32).toString('base64url'), isNew: true };
  const text = readFileSync(file, 'utf8').trim();
  if (!KEY_SHAPE.test(text)) throw new Error(`${file} holds no key. Make one with --new-key.`);
  // A read-only file, such as a container's secret, keeps the mode that it was given.
  try {
    chmodSync(file, OWNER_ONLY);
  } catch {
    console.warn(`See that no other user can read ${file}.`);
  }
  return { text, isNew: false };
}

function saveKey(text: string): void {
  const file = keyFile();
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${text}\n`, { mode: OWNER_ONLY, flag: 'wx', flush: true });
  renameSync(draft, file);
}

/** Saves a new key, and prints the link unless the output may be a service's log. */
export function announceKey(publicUrl: string, { text, isNew }: Key, wasAsked = false): void {
  if (isNew) saveKey(text);
  const { isTTY } = process.stdout;
  if (!isNew && !wasAsked && !isTTY)
    return console.log(`To pair a browser, run: keepbytes --public-url ${publicUrl} --pair`);
  const link = publicUrl + KEY_FRAGMENT + text;
  const code = renderUnicodeCompact(link, { border: 2 });
  // White on black whatever the theme, since not every camera reads an inverted code.
  console.log(isTTY ? code.replace(/^.+$/gm, '\x1b[97;40m$&\x1b[0m') : code);
  console.log(`To pair a browser, scan the code or open this link. Keep it secret.\n${link}`);
}

/** The origin, with the closing slash if it was given. A bare host name stands for https. */
export function readPublicUrl(text: string): string {
  const full = /^[\w-]+(\.[\w-]+)+(:\d+)?\/?$/.test(text) ? `https://${text}` : text;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  const isSecure = /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$))/.test(url?.origin ?? '');
  if (url && isSecure && url.href === `${url.origin}/`) return text.endsWith('/') ? url.href : url.origin;
  throw new Error(
    `--public-url needs an https address with no path, such as https://dl.example.org, not "${text}".`,
  );
}
