import { expect, type Page } from '@playwright/test'
import { join } from 'node:path'

/** Saves a picture once two in a row are the same, since charts are drawn again after a resize. */
async function photograph(page: Page, path: string) {
  let last: Buffer | undefined
  await expect(async () => {
    const previous = last
    last = await page.screenshot({ path, fullPage: true })
    expect(previous?.equals(last)).toBe(true)
  }).toPass({ timeout: 20_000 })
}

/** Checks a page in both languages at both widths. With SCREENSHOTS set to a folder, it leaves pictures there. */
export async function inspect(page: Page, name: string) {
  for (const language of ['en', 'zh-CN']) {
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 800 })
      await expect(page.locator('h1')).toBeVisible()
      await expect(page.locator('[aria-busy=true]')).toHaveCount(0)
      await expect
        .poll(() => page.evaluate(() => document.documentElement.scrollWidth), `${name} must fit in ${language}`)
        .toBeLessThanOrEqual(width)
      const folder = process.env.SCREENSHOTS
      if (folder) await photograph(page, join(folder, `${name}.${language}.${width}.png`))
    }
    // A dialog may cover the switch.
    await page.getByRole('button', { name: /^(中文|English)$/ }).dispatchEvent('click')
  }
}
