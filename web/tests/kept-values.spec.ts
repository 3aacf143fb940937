import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { apply, becomeAdministrator, call, choose, click, fill, newMerchant, open, submit } from './gestures'

test('a top-up that is entered again says so, and adds nothing', async ({ hongyan, visitor, complaints }) => {
  const [admin, merchant] = [await visitor(), await visitor()]
  await apply(merchant, hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Approve')
  await choose(admin, 'State', 'Active')
  await click(admin, 'Wallet')
  await click(admin, 'Top up')
  await submit(admin, { Amount: '100', Reference: 'BANK-1' }, 'Top up')
  await click(admin, 'Top up')
  const dialog = admin.getByRole('dialog')
  await fill(dialog, { Amount: '100', Reference: 'bank-1' })
  await click(dialog, 'Top up')
  await expect(dialog).toContainText('Already entered: 100.00')
  expectRefused(complaints, 409)
  await admin.reload()
  await expect(admin.getByRole('main')).toContainText(/of \D*100\.00 topped up/)
  await open(admin, 'Audit log')
  await expect(admin.getByRole('row', { name: 'Topped up a wallet' })).toHaveCount(1)
})

test('the alert settings leave a colleague’s change alone', async ({ hongyan, visitor }) => {
  const owner = await newMerchant(hongyan, visitor)
  await owner.goto(`${hongyan.origin}/alerts`)
  await click(owner, 'Alert settings')
  await call(owner, 'PATCH', '/alerts/settings', { least_severity: 'critical', addresses: { email: 'a@example.com' } })
  await owner.getByRole('dialog').getByText('English').click()
  await submit(owner, {})
  expect(await call(owner, 'GET', '/alerts/settings')).toMatchObject({
    language: 'en',
    least_severity: 'critical',
    addresses: { email: 'a@example.com' },
  })
})

test('the heartbeat’s address is kept through Edit and Save', async ({ hongyan, gateway, visitor }) => {
  const admin = await visitor()
  await becomeAdministrator(admin, hongyan.link)
  await call(admin, 'PATCH', '/admin/settings', { settings: { heartbeat_url: gateway.url } })
  await open(admin, 'Live settings')
  await click(admin.getByRole('table').first().getByRole('row', { name: 'heartbeat_url' }), 'Edit')
  await submit(admin, {})
  expect(await call(admin, 'GET', '/admin/settings')).toMatchObject({ version: 1 })
})
