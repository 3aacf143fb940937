import { expect } from '@playwright/test'
import { test } from './fixtures'
import { becomeAdministrator, call, click, newMerchant } from './gestures'

test('a job’s next run is in the zone of its schedule', async ({ hongyan, visitor }) => {
  const page = await visitor()
  await becomeAdministrator(page, hongyan.link)
  const { items } = await call<{ items: { id: string }[] }>(page, 'GET', '/admin/jobs?kind=data.backup')
  await call(page, 'PATCH', `/admin/jobs/${items[0]?.id}`, {
    timing: { cron: '0 2 * * *', timezone: 'Asia/Kathmandu' },
  })
  await page.goto(`${hongyan.origin}/admin/jobs`)
  await expect(page.getByRole('row', { name: 'Back up all data' })).toContainText(/-\d\d 02:00 · Asia\/Kathmandu/)
})

test('the debtors, the audit log and the archive can be exported', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  for (const [path, file] of Object.entries({ debtors: 'debtors', audit: 'audit', archive: 'archived-messages' })) {
    await page.goto(`${hongyan.origin}/${path}`)
    await click(page, 'Export')
    const download = page.waitForEvent('download')
    await page.getByRole('menuitem', { name: 'CSV' }).click()
    expect((await download).suggestedFilename()).toBe(`${file}.csv`)
  }
})

test('a channel’s HTTP status is put into words', async ({ hongyan, gateway, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await call(page, 'POST', '/channels', { name: 'Ours', kind: 'http', config: { url: gateway.url } })
  const { items } = await call<{ items: object[] }>(page, 'GET', '/channels')
  const failing = items.map((one) => ({ ...one, failing_since: new Date().toISOString(), failure_code: 'http_502' }))
  await page.route(/\/api\/v1\/channels(\?|$)/, (route) => route.fulfill({ json: { items: failing } }))
  await page.goto(`${hongyan.origin}/channels`)
  await expect(page.getByRole('row', { name: 'Ours' })).toContainText('The provider’s server has a fault (502)')
})
