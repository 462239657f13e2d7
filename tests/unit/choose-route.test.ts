import { beforeEach, expect, test, vi } from 'vitest';
import type { FileRequest, Reply } from '../../src/engine/ports';
import { ProblemError, type Problem } from '../../src/model/problem';
import { createRouter } from '../../src/net/browser/choose-route';
import type { RoutePolicy } from '../../src/net/route';

const ALLOWED = { 'access-control-allow-origin': '*', etag: '"a"' };
const exposing = (names: string) => ({ ...ALLOWED, 'access-control-expose-headers': names });
const host = 'h.test';

type Answer = { status?: number; headers?: Record<string, string> } | Problem | undefined;

beforeEach(() => void vi.stubGlobal('location', new URL('http://localhost:8627')));

function rig(answers: { relay: Answer; direct?: Answer }) {
  const tried: string[] = [];
  const via = (route: 'relay' | 'direct') => async (request: FileRequest) => {
    const answer = route === 'relay' ? answers.relay : (answers.direct ?? {});
    if (!answer) return undefined;
    tried.push(route);
    if ('kind' in answer) throw new ProblemError(answer, true);
    const header = (name: string) => answer.headers?.[name];
    return { status: answer.status ?? 206, url: request.url, route, header } as Reply;
  };
  const router = createRouter(via('relay'), undefined, via('direct') as never);
  const ask = (more: Partial<FileRequest> = {}, policy?: RoutePolicy) =>
    router({ url: `http://${host}/a`, signal: new AbortController().signal, ...more }, policy).then(
      ({ route }) => route,
      ({ problem }: ProblemError) => problem.kind,
    );
  return { ask, tried, answers };
}

test.each([
  [{ headers: exposing('*') }, 'direct'],
  [{ headers: exposing('Content-Range,ETag') }, 'direct'],
  [{ headers: exposing('Content-Range') }, 'relay'],
  [{ headers: { ...exposing('Content-Range, ETag'), 'content-disposition': 'attachment' } }, 'relay'],
  [{ headers: { ...exposing('*'), 'access-control-allow-origin': 'https://other.test' } }, 'relay'],
  [{ headers: exposing('*'), status: 200 }, 'relay'],
  [{ headers: ALLOWED }, 'relay'],
  [{}, 'relay'],
])('after a relayed %j comes the route %s', async (relay, route) => {
  const { ask } = rig({ relay });
  expect([await ask(), await ask()]).toEqual(['relay', route]);
});

test('an exposed address takes the relay for what only that can do', async () => {
  const { ask } = rig({ relay: { headers: exposing('*') } });
  await ask();
  for (const more of [{ wantsAllHeaders: true }, { bytesPerSecond: 1 }, { url: `http://${host}/b` }])
    expect(await ask(more)).toBe('relay');
  const open = new AbortController();
  for (let count = 0; count < 6; count++) expect(await ask({ signal: open.signal })).toBe('direct');
  expect(await ask()).toBe('relay');
  open.abort();
  expect(await ask()).toBe('direct');
});

test.each<Answer>([
  undefined,
  { kind: 'relay-down' },
  { kind: 'relay-refused', host },
  { kind: 'host-down', host },
  { kind: 'connection-cut', host },
  { status: 403 },
])('the browser stands in where the relay gives %j', async (relay) => {
  expect(await rig({ relay }).ask({ wantsAllHeaders: true })).toBe('direct');
});

test('a cut or a refusal from a host that the relay has read does not hide its headers', async () => {
  const { ask, answers, tried } = rig({ relay: {} });
  await ask();
  answers.relay = { kind: 'connection-cut', host };
  expect(await ask()).toBe('connection-cut');
  answers.relay = { status: 403 };
  expect(await ask()).toBe('relay');
  expect(tried).not.toContain('direct');
});

test('keeps to the policy', async () => {
  const never = rig({ relay: {}, direct: { kind: 'unreadable', host } });
  expect(await never.ask({ wantsAllHeaders: true, bytesPerSecond: 1 }, 'never')).toBe('unreadable');
  expect(never.tried).toEqual(['direct']);
  for (const policy of ['always', 'public-only'] as const)
    expect(await rig({ relay: { kind: 'relay-refused', host } }).ask({}, policy)).toBe('relay-refused');
});
