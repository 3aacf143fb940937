import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, call, click, fill, newMerchant, open, submit } from './gestures'

async function answer(page: Page, question: string, verb: string) {
  const asking = page.getByRole('dialog').filter({ hasText: question })
  await click(asking, verb)
  await expect(asking).toBeHidden()
}

test('a shorter retention asks first, and a longer one does not', async ({ hongyan, gateway, visitor }) => {
  const admin = await visitor()
  await becomeAdministrator(admin, hongyan.link)
  await open(admin, 'Live settings')
  const setting = (name: string) => admin.getByRole('table').first().getByRole('row', { name })
  const value = (name: string) => setting(name).getByRole('cell').nth(1)
  const save = async (name: string, Value: string) => {
    await click(setting(name), 'Edit')
    await fill(admin.getByRole('dialog'), { Value })
    await click(admin, 'Save')
  }

  await save('retention_days', '30')
  await answer(admin, 'over 30 days old will be deleted for good', 'Back')
  expect(await call(admin, 'GET', '/admin/settings')).toMatchObject({ version: 0 })
  await click(admin, 'Save')
  await answer(admin, 'over 30 days old will be deleted for good', 'Keep less')
  await expect(value('retention_days')).toHaveText('30')
  await save('retention_days', '365')
  await expect(value('retention_days')).toHaveText('365')
  await save('backups_kept', '20')
  await expect(value('backups_kept')).toHaveText('20')

  await click(admin.getByRole('row', { name: /^Version 2 / }), 'Roll back')
  await expect(admin.getByRole('dialog')).toContainText('All but the newest 7 backups')
  await answer(admin, 'over 30 days old will be deleted for good', 'Back')
  await save('backups_kept', '')
  await answer(admin, 'All but the newest 7 backups', 'Keep less')
  await expect(value('backups_kept')).toHaveText('7')

  await save('heartbeat_url', gateway.url)
  await expect(value('heartbeat_url')).toHaveText('********')
  await click(setting('heartbeat_url'), 'Edit')
  await submit(admin, {})
  expect(await call(admin, 'GET', '/admin/settings')).toMatchObject({ version: 5 })
  await click(setting('heartbeat_url'), 'Remove')
  await answer(admin, 'Remove the stored value?', 'Remove')
  await expect(value('heartbeat_url')).toHaveText('—')
})

test('archiving customers sooner asks first', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const stored = () => call(page, 'GET', '/archive/settings')
  await page.goto(`${hongyan.origin}/archive?tab=customers`)
  await page.getByText('Archive inactive customers').click()
  await click(page, 'Save')
  await answer(page, 'inactive for 730 days', 'Back')
  expect(await stored()).toMatchObject({ inactive_customer_days: 0 })
  await click(page, 'Save')
  await answer(page, 'inactive for 730 days', 'Keep less')
  await expect(page.getByText('Saved')).toBeVisible()
  await fill(page, { 'Days without activity': '900' })
  await click(page, 'Save')
  await expect.poll(stored).toMatchObject({ inactive_customer_days: 900 })
})
