import { expect } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, call, choose, click, open, submit } from './gestures'
import { inspect } from './inspect'

interface Kind {
  title: { en: string }
  fields: { label: { en: string } }[]
}

test('every kind of channel has its form, which saves each type of field', async ({ hongyan, visitor }) => {
  const admin = await visitor()
  await becomeAdministrator(admin, hongyan.link)
  await open(admin, 'Channels')
  await click(admin, 'New channel')
  const dialog = admin.getByRole('dialog')
  const { items: kinds } = await call<{ items: Kind[] }>(admin, 'GET', '/admin/channel-kinds')
  expect(kinds.length).toBeGreaterThan(10)
  for (const { title, fields } of kinds) {
    await choose(admin, 'Type', title.en)
    for (const { label } of fields) await expect(dialog).toContainText(label.en)
  }

  await choose(admin, 'Type', 'SMPP')
  await dialog.getByText('Use TLS').click()
  await dialog.getByText('Advanced settings').click()
  await choose(admin, 'Message IDs in answers', 'hex')
  await choose(admin, 'Message IDs in receipts', 'hex')
  await inspect(admin, 'channels-smpp')
  await submit(admin, { Name: 'Carrier', Host: '127.0.0.1', Port: '1', 'System ID': 'id', Password: 'secret' })
  const { items } = await call<{ items: [{ config: object }] }>(admin, 'GET', '/admin/channels')
  expect(items[0].config).toMatchObject({ host: '127.0.0.1', port: 1, tls: true, receipt_id_base: 'hex' })
  expect(items[0].config).not.toHaveProperty('password')

  const carrier = admin.getByRole('row', { name: 'Carrier' })
  await carrier.locator('.el-switch').click()
  await expect(carrier).toContainText('It stays logged in for receipts and opt-outs')
  await click(carrier, 'Delete')
  await expect(admin.getByText('It logs out, and hears no more receipts or opt-outs.')).toBeVisible()
})
