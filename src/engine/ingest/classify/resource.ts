// A validator vouches only for its own resource: `/v1/x` and `/v2/x` may share a date, a size and so a tag.

import type { Changes, Source } from '../../../model/download';
import type { Validators } from '../../../model/evidence';
import { unsignedOf } from '../../../model/link';
import type { Head } from '../../http/head';
import { neededOf } from '../../stored/coverage';
import type { Exchange } from './verdict';

/** A hash of the content means the same bytes at any address. */
const HASH_TAG = /^[\da-f]{32,}(-\d+)?$/i;

interface Vouched {
  validators: Validators;
  learned: Changes;
  learnedOfSource: Partial<Source>;
}

/** Where a link now leads elsewhere, what came from the old address is no longer vouched for, and is read again. */
export function atResource({ download, source }: Exchange, head: Head, validators: Validators): Vouched {
  const resource = resourceOf(head.url);
  const known = source.resource ?? (source.resolvedUrl && resourceOf(source.resolvedUrl));
  const here = { validators: { ...validators, resource }, learned: {}, learnedOfSource: { resource } };
  if (!known || known === resource) return here;
  const hasHashTag = HASH_TAG.test(validators.tag ?? '');
  // A last check brings no bytes, so it takes nothing from those that are stored.
  if (!neededOf(download).length) return { validators: {}, learned: {}, learnedOfSource: {} };
  return { ...here, learned: { underDate: [], ...(!hasHashTag && { underTag: [] }) } };
}

function resourceOf(url: string): string {
  return url.includes('=') ? unsignedOf(url) : url;
}
