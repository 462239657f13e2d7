/** The platform's own reason, made once. Every request ends by an abort, and a new error each time takes a stack trace. */
export const ABORTED: unknown = AbortSignal.abort().reason;

/** Can be aborted alone, and is aborted with its parent. Far cheaper than `AbortSignal.any`, but lives as long as the parent. */
export function childController(parent: AbortSignal): AbortController {
  parent.throwIfAborted();
  const child = new AbortController();
  parent.addEventListener('abort', () => child.abort(parent.reason), { once: true });
  return child;
}
