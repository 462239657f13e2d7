/** The web app's worker posts this to its tabs, with the `addresses` of the streams that wait for a frame. */
export const OPEN_FRAMES = 'open-frames';

/**
 * Firefox keeps the short file of a stream that has failed, so streams are for Chromium. It alone has this property,
 * in pages and in workers.
 */
export const canStream = 'userAgentData' in navigator;
