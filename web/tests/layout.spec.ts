import { expect } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, call, click, invite, newMerchant, open } from './gestures'

test('the menu fits a small laptop, whichever group is unfolded', async ({ owner, hongyan, visitor }) => {
  const admin = await visitor()
  await becomeAdministrator(admin, hongyan.link)
  for (const [page, pages] of [
    [owner, 26],
    [admin, 12],
  ] as const) {
    await page.setViewportSize({ width: 1280, height: 600 })
    const reached = new Set<string>()
    for (const group of await page.locator('nav details').all()) {
      if ((await group.getAttribute('open')) === null) await group.locator('summary').press('Enter')
      await expect(page.locator('nav details[open]')).toHaveCount(1)
      await expect(page.getByRole('link', { name: 'API reference' })).toBeInViewport({ ratio: 1 })
      for (const name of await group.getByRole('link').allInnerTexts()) reached.add(name)
    }
    expect(reached.size).toBe(pages)
  }
})

test('the menu unfolds the group of the page that is shown', async ({ owner, demo }) => {
  const menu = owner.getByRole('navigation')
  await expect(menu.getByRole('link', { name: 'Campaigns' })).toBeVisible()
  await owner.goto(`${demo.origin}/segments/new`)
  await expect(menu.getByRole('link', { name: 'Segments' })).toHaveClass(/here/)
  await expect(menu.getByRole('link', { name: 'Campaigns' })).toBeHidden()
  await open(owner, 'Wallet')
  await expect(menu.getByRole('link', { name: 'Segments' })).toBeHidden()
  await owner.goBack()
  await expect(menu.getByRole('link', { name: 'Segments' })).toBeVisible()
})

test('a number of the merchant’s region is shown, and found, as people write it', async ({ hongyan, visitor }) => {
  const [owner, viewer] = [await newMerchant(hongyan, visitor), await visitor()]
  for (const phone of ['+8613800138000', '+4915123456789']) {
    await call(owner, 'POST', '/customers', { phone })
    await call(owner, 'POST', '/blacklist', { phone })
  }
  await open(owner, 'Customers')
  await expect(owner.locator('tbody').getByRole('link')).toHaveText(['+4915123456789', '138 0013 8000'])
  await owner.getByRole('main').getByRole('textbox').first().fill('138 0013 8000')
  await expect(owner.locator('tbody').getByRole('link')).toHaveText(['138 0013 8000'])

  await invite(owner, viewer, 'Viewer')
  await open(viewer, 'Blacklist')
  await expect(viewer.locator('tbody tr')).toHaveCount(2)
  await viewer.getByRole('textbox').fill('138 **** 8000')
  await viewer.getByRole('textbox').press('Enter')
  await expect(viewer.locator('tbody tr')).toHaveText([/138 \*{4} 8000/])

  await open(owner, 'Customers')
  await owner.getByRole('main').getByRole('textbox').first().fill('138 **** 8000')
  await expect(owner.locator('tbody').getByRole('link')).toHaveText(['138 0013 8000'])
  await open(owner, 'Audit log')
  await expect(owner.getByRole('main')).toContainText('138 **** 8000')
})

for (const [region, shown] of Object.entries({
  US: { '+13125550123': ['(312) 555-0123', '(31*) ***-0123'], '+18762101234': ['+18762101234', '(87*) ***-1234'] },
  HK: { '+85291234567': ['9123 4567', '**** 4567'] },
  AR: { '+5491123456789': ['011 15-2345-6789', '+54911****6789'] },
}))
  test(`numbers are shown as they are written in ${region}`, async ({ hongyan, visitor }) => {
    const [owner, viewer] = [await newMerchant(hongyan, visitor, region), await visitor()]
    for (const phone of Object.keys(shown)) await call(owner, 'POST', '/customers', { phone })
    await invite(owner, viewer, 'Viewer')
    for (const [at, page] of [owner, viewer].entries()) {
      await open(page, 'Customers')
      await expect(page.locator('tbody').getByRole('link')).toHaveText(
        Object.values(shown).map((pair) => pair[at] ?? ''),
      )
    }
  })

test('finance staff start in Receivables, and a tap on any link closes a phone’s menu', async ({ owner, visitor }) => {
  const finance = await visitor()
  await invite(owner, finance, 'Finance')
  await expect(finance.getByRole('link', { name: 'Aging' })).toBeVisible()
  await finance.setViewportSize({ width: 390, height: 700 })
  await click(finance, 'Menu')
  await finance.getByRole('dialog').getByRole('link', { name: 'Dashboard' }).click()
  await expect(finance.getByRole('dialog')).toBeHidden()
})
