// What both a notification and a page say.
export const LEAVE = 'Leave it to the browser';
export const KEPT = 'The browser could not fetch it again, so KeepBytes keeps it.';
export const GONE = 'It was moved or deleted, or cleared from the browser’s list of downloads.';
