import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { expect } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, call, choose, click, open, submit } from './gestures'
import { inspect } from './inspect'

interface Kind {
  title: { en: string }
  fields: { label: { en: string } }[]
}

/** Starts an SMSC that speaks no TLS, and says yes to each request. */
async function startSmsc(): Promise<number> {
  const server = createServer((socket) => {
    socket.unref().on('error', () => socket.destroy())
    socket.on('data', (request: Buffer) => {
      if (request.readUInt32BE(0) !== request.length) return socket.destroy()
      const answer = Buffer.from(request.subarray(0, 16))
      answer.writeUInt32BE(answer.length, 0)
      answer.writeUInt8(0x80, 4)
      socket.write(answer)
    })
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return (server.address() as AddressInfo).port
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
  const port = await startSmsc()
  await submit(admin, { Name: 'Carrier', Host: '127.0.0.1', Port: String(port), 'System ID': 'id', Password: 'secret' })
  const { items } = await call<{ items: [{ id: string; config: object }] }>(admin, 'GET', '/admin/channels')
  expect(items[0].config).toMatchObject({ host: '127.0.0.1', port, tls: true, receipt_id_base: 'hex' })
  expect(items[0].config).not.toHaveProperty('password')

  const carrier = admin.getByRole('row', { name: 'Carrier' })
  const comesToSay = (text: string) =>
    expect(async () => {
      await admin.reload()
      await expect(carrier).toContainText(text, { timeout: 2000 })
    }).toPass()
  await comesToSay('Cannot log in, so hears no receipts or opt-outs')
  await call(admin, 'PATCH', `/admin/channels/${items[0].id}`, { config: { tls: false, password: 'secret' } })
  await carrier.locator('.el-switch').click()
  await comesToSay('It stays logged in for receipts and opt-outs')
  await click(carrier, 'Delete')
  await expect(admin.getByText('It logs out, and hears no more receipts or opt-outs.')).toBeVisible()
})
