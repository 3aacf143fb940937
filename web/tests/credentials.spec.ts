import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, invite, newMerchant, open, takeSecret } from './gestures'
import { inspect } from './inspect'

async function statusOf(page: Page, key: string, path = '/customers') {
  const url = `${new URL(page.url()).origin}/api/v1${path}`
  return (await fetch(url, { headers: { Authorization: `Bearer ${key}` } })).status
}

test('a removed owner’s keys and invitations end, and can be reissued first', async ({ hongyan, visitor }) => {
  const [owner, leaver] = [await newMerchant(hongyan, visitor), await visitor()]
  await call(owner, 'POST', '/keys', { name: 'Website', scopes: ['messages:send'] })
  await leaver.goto((await call<{ url: string }>(owner, 'POST', '/invitations', { name: 'Wang', role: 'owner' })).url)
  await leaver.getByLabel('Username').fill('wang')
  await leaver.getByLabel('Password', { exact: true }).fill('a long enough password')
  await click(leaver, 'Continue')
  await expect(leaver.getByRole('heading', { name: 'Dashboard' })).toBeVisible()
  const { key } = await call<{ key: string }>(leaver, 'POST', '/keys', { name: 'Till', scopes: ['*'] })
  await call(leaver, 'POST', '/invitations', { name: 'Li', role: 'finance' })
  await leaver.close()
  expect(await statusOf(owner, key)).toBe(200)

  await open(owner, 'API keys')
  await expect(owner.getByRole('row', { name: 'Till' })).toContainText('Wang')
  await expect(owner.getByRole('row', { name: 'Till' })).not.toContainText('None recorded')
  await expect(owner.getByRole('row', { name: 'Website' })).toContainText('None recorded')

  await open(owner, 'Users')
  await click(owner.getByRole('row', { name: 'Wang' }), 'Remove')
  const dialog = owner.getByRole('dialog', { name: 'Remove' })
  await expect(dialog.getByRole('listitem')).toHaveText([/Till/, /Li · Finance/])
  await inspect(owner, 'remove-user')
  await click(dialog.getByRole('listitem').first(), 'Reissue')
  const reissued = await takeSecret(owner)
  await click(dialog.getByRole('listitem').last(), 'Reissue')
  expect(await takeSecret(owner)).toContain('/welcome#')
  expect(await statusOf(owner, key)).toBe(200)
  await click(dialog, 'Remove')
  await expect(owner.getByRole('row', { name: 'Wang' })).toBeHidden()
  await expect(owner.getByRole('row', { name: 'Li Finance' })).toHaveCount(1)
  expect([await statusOf(owner, key), await statusOf(owner, reissued)]).toEqual([401, 200])

  await open(owner, 'API keys')
  const ended = owner.getByRole('row', { name: 'Wang' })
  await expect(ended).toContainText('Revoked')
  await click(ended, 'Reissue')
  await expect(owner.getByRole('dialog').getByLabel('Name')).toHaveValue('Till')
  await expect(owner.getByRole('checkbox', { name: 'Everything' })).toBeChecked()
})

test('a change of role asks first, and shrinks the user’s keys', async ({ hongyan, visitor, complaints }) => {
  const [owner, other] = [await newMerchant(hongyan, visitor), await visitor()]
  await invite(owner, other, 'Marketer')
  await owner.reload()
  const row = owner.getByRole('row', { name: 'Our Marketer' })
  const dialog = owner.getByRole('dialog', { name: 'Change the role' })
  const change = async (role: string, answer: string, question: string) => {
    await row.locator('.el-select').click()
    await owner.getByRole('option', { name: role, exact: true }).click()
    await expect(dialog).toContainText(question)
    await click(dialog, answer)
    await expect(dialog).toBeHidden()
  }
  await change('Owner', 'Cancel', 'Change Our Marketer from Marketer to Owner?')
  await owner.reload()
  await expect(row.locator('.el-select')).toHaveText('Marketer')
  await change('Owner', 'Change the role', 'Everything')
  await expect(row.locator('.el-select')).toHaveText('Owner')

  const scopes = ['customers:read', 'phones:read', 'data:export']
  const { key } = await call<{ key: string }>(other, 'POST', '/keys', { name: 'Backup', scopes })
  await change('Viewer', 'Change the role', 'Keeps only: Read customers')
  expect([await statusOf(owner, key), await statusOf(owner, key, '/customers/export')]).toEqual([200, 403])
  await open(owner, 'API keys')
  await expect(owner.getByRole('row', { name: 'Backup' })).toContainText('Limited by its maker’s role')

  await open(owner, 'Audit log')
  await expect(owner.getByRole('row').nth(1)).toContainText('Role: Viewer')
  await expect(owner.getByRole('main')).not.toContainText(/\w=|\w:[a-z]|[a-z]_[a-z]/)

  await open(owner, 'Users')
  await choose(owner, 'Role Owner', 'Viewer')
  await click(dialog, 'Change the role')
  await expect(dialog).toContainText('last owner')
  expectRefused(complaints, 409)
})
