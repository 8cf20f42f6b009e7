import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { PATIENCE_MS } from '../../sdk/test/harness.ts';
import type { TestWallet } from './wallet.ts';

const TIMEOUT_MS = Number(process.env.BROWSER_TIMEOUT_MS ?? PATIENCE_MS);

export function launch(): Promise<Browser> {
  const onPath = process.env.PATH?.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM || onPath?.find(existsSync);
  if (!executablePath) throw new Error('Put chromium on PATH, or name it in $CHROMIUM.');
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args, timeout: PATIENCE_MS });
}

export interface VisitOptions extends BrowserContextOptions {
  wallets?: TestWallet[];
}

/**
 * Opens a URL in a fresh profile and runs `use` on it. It fails if the page threw, broke its content
 * policy, opened a dialog or asked another origin for anything.
 */
export async function visit(
  browser: Browser,
  url: string,
  options: VisitOptions,
  use: (page: Page) => Promise<void>,
): Promise<void> {
  const { wallets = [], ...contextOptions } = options;
  const context = await browser.newContext(contextOptions);
  context.setDefaultTimeout(TIMEOUT_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(String(error.stack)));
  page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  try {
    for (const wallet of wallets) await wallet.inject(page);
    await page.goto(url);
    await use(page);
  } catch (error) {
    const shown = await page.locator('body').innerText();
    throw new Error(`${(error as Error).message}\n${faults.join('\n')}\nThe page showed:\n${shown}`, { cause: error });
  } finally {
    await context.close();
  }
  assert.deepEqual(faults, []);
}

export const button = (scope: Page | Locator, name: string | RegExp): Locator => scope.getByRole('button', { name });
export const card = (page: Page, name: string | RegExp): Locator => page.getByRole('region', { name, exact: true });

/** Waits for text to be on show. */
export const see = (scope: Page | Locator, text: string | RegExp): Promise<void> =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

/** Fails if the page is wider than its window. */
export async function assertFits(page: Page): Promise<void> {
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), page.viewportSize()?.width);
}

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
