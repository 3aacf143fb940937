import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expect } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, choose, click, open, submit } from './gestures'
import { inspect } from './inspect'

test('a channel says that it hears no replies, and why it cannot pull them', async ({ hongyan, visitor }) => {
  // An Aliyun that takes the key, but gives it no token for the queues.
  const aliyun = createServer((request, response) =>
    response.end(JSON.stringify({ Code: request.url?.includes('QueryToken') ? 'isp.RAM_PERMISSION_DENY' : 'OK' })),
  )
  await once(aliyun.listen(0, '127.0.0.1').unref(), 'listening')
  const admin = await visitor()
  await becomeAdministrator(admin, hongyan.link)
  await open(admin, 'Channels')
  await click(admin, 'New channel')
  await choose(admin, 'Type', 'Aliyun SMS')
  await admin.getByText('Advanced settings').click()
  const endpoint = `http://127.0.0.1:${(aliyun.address() as AddressInfo).port}`
  await submit(admin, { Name: 'Main', 'AccessKey ID': 'id', 'AccessKey secret': 'secret', Endpoint: endpoint })
  await expect(admin.getByRole('alert')).toContainText('“Main” is saved. Replies cannot arrive')
  await admin.locator('.el-message__closeBtn').click()
  const row = admin.getByRole('row', { name: 'Main' })
  await expect(row).toContainText('Or edit the channel to pull replies')
  await inspect(admin, 'channel-deaf')

  await click(row, 'Edit')
  await submit(admin, { 'Queue of replies': 'Alicom-Queue-1234-SmsUp' })
  await click(row, 'Test')
  await click(admin, 'Run the test')
  await expect(admin.getByRole('dialog').getByRole('alert')).toContainText('Replies cannot be pulled')
  await click(admin, 'Done')
  await expect(row).toContainText('isp.RAM_PERMISSION_DENY')
  await expect(row).not.toContainText('Hears no replies')
  aliyun.close()
})
