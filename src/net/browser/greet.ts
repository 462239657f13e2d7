import * as v from 'valibot';
import { COMMAND_HEADER, HELLO_PATH, toRelay, type RelayHello } from '../../model/net/relay';

const HELLO_TIMEOUT_MS = 10_000;
const Hello: v.GenericSchema<RelayHello> = v.object({
  lanes: v.array(v.pipe(v.string(), v.regex(/^http:\/\/127\.0\.0\.1:\d+$/))),
  ticket: v.optional(v.string()),
});

/** `unpaired` is a relay that wants another key, and `other` an answer from something that is no relay. */
export async function greet(
  address: string,
  key: string | undefined,
): Promise<RelayHello | 'unpaired' | 'other' | 'silent'> {
  const signal = AbortSignal.timeout(HELLO_TIMEOUT_MS);
  const response = await fetch(address + HELLO_PATH, { ...toRelay(key), signal }).catch(() => undefined);
  if (!response) return 'silent';
  const hello = v.safeParse(Hello, await response.json().catch(() => undefined));
  if (hello.success) return hello.output;
  if (response.status === 401 && response.headers.has(COMMAND_HEADER)) return 'unpaired';
  // A proxy's word for a server that does not answer.
  return [502, 503, 504].includes(response.status) ? 'silent' : 'other';
}
