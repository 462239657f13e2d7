import type { Locator } from '@playwright/test';

/**
 * Clicks the button and returns the seconds until an element matches `selector`. The page takes both times, so
 * that Playwright's polling neither adds to the figure nor competes with what is measured.
 */
export function secondsFromClick(button: Locator, selector: string, failsIfBlocked = true) {
  return button.evaluate(
    (button: HTMLElement, { selector, failsIfBlocked }) =>
      new Promise<number>((resolve, reject) => {
        const start = performance.now();
        const observer = new MutationObserver(() => {
          const blocked = document.querySelector<HTMLElement>('[data-state=blocked]');
          if (blocked && failsIfBlocked) reject(new Error(blocked.innerText));
          else if (document.querySelector(selector)) resolve((performance.now() - start) / 1000);
          else return;
          observer.disconnect();
        });
        observer.observe(document, { subtree: true, childList: true, attributeFilter: ['data-state'] });
        button.click();
      }),
    { selector, failsIfBlocked },
  );
}

export async function secondsOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
