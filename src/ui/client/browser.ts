export const IS_CHROMIUM = 'chrome' in window || 'userAgentData' in navigator;
