import { serveMedia } from '../../../app/playing/serve';
import { PLAYING_PATH } from '../../../model/playing';
import type { WorkerService } from '../worker/service';

const PLAYING = new URL(PLAYING_PATH, location.href).href;

/** For the worker's `fetch` event. */
export function answerPlayer(
  event: { request: Request; respondWith(response: Promise<Response>): void },
  service: () => Promise<WorkerService | undefined>,
): void {
  const { request } = event;
  if (!request.url.startsWith(PLAYING)) return;
  event.respondWith(
    service().then((started) =>
      started ? serveMedia({ ...started, by: crypto.randomUUID() }, request) : Response.error(),
    ),
  );
}
