import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { apply, becomeAdministrator, call, choose, click, fill, open, submit } from './gestures'
import { inspect } from './inspect'

test('a merchant repeats a draft, runs it by hand, and deletes the job', async ({ hongyan, visitor, complaints }) => {
  const [admin, page] = [await visitor(), await visitor()]
  await apply(page, hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  const shop = (await call<{ merchant: { id: string } }>(page, 'GET', '/session')).merchant
  await call(admin, 'POST', `/admin/merchants/${shop.id}/approve`)
  await call(page, 'POST', '/customers', { phone: '19900000001' })
  await call(page, 'POST', '/channels', { name: 'Sandbox', kind: 'sandbox' })
  const template = await call(page, 'POST', '/templates', {
    name: 'T',
    kind: 'notice',
    signature: '茶铺',
    body: '你好',
  })
  const segment = await call(page, 'POST', '/segments', { name: 'All', rule: 'true' })
  const campaign = { name: 'Birthdays', template_id: template.id, segment_ids: [segment.id] }
  const draft = await call(page, 'POST', '/campaigns', campaign)

  await page.goto(`${hongyan.origin}/jobs?add=campaign.repeat&campaign_id=${draft.id}`)
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText('Birthdays')
  await choose(page, 'Repeat', 'By a cron line')
  await fill(dialog, { 'Cron line': '0 25 * * *' })
  await expect(dialog).toContainText(`"25" cannot be a cron line's hour`)
  expectRefused(complaints, 422)
  await choose(page, 'Repeat', 'Every week')
  await dialog.getByText('Fri', { exact: true }).click()
  await fill(dialog, { 'Time of day': '09:30' })
  await expect(dialog.getByRole('listitem')).toHaveText(Array<RegExp>(5).fill(/09:30 (Mon|Fri)/))
  await inspect(page, 'job-dialog')
  await submit(page, {})
  const row = page.getByRole('row', { name: 'Birthdays' })
  await expect(row).toContainText('Mon, Fri at 09:30')

  await click(row, 'Pause')
  await expect(row).toContainText('Paused')
  await inspect(page, 'jobs')
  await row.getByRole('link').click()
  await expect(page.getByRole('heading', { name: 'Birthdays' })).toBeVisible()
  await click(page, 'Run now')
  await click(page.getByRole('dialog'), 'Run now')
  await expect(page.getByRole('row', { name: 'By hand' })).toContainText('Succeeded')
  await expect(page.getByRole('row', { name: 'By hand' })).toContainText(/Trace ID\s*[0-9a-f]{32}/)
  expect((await call<{ items: object[] }>(page, 'GET', '/campaigns')).items).toHaveLength(2)
  await page.getByLabel('Search errors and nodes').fill('no such words')
  await expect(page.getByText('No run matches.')).toBeVisible()
  await page.getByLabel('Search errors and nodes').fill(':')
  await expect(page.getByRole('row', { name: 'By hand' })).toBeVisible()

  await click(page, 'Resume')
  await click(page, 'Edit')
  await choose(page, 'Repeat', 'Every month')
  await choose(page, 'Day of the month', 'The last day')
  await submit(page, { Name: 'Month’s end' })
  await expect(page.getByRole('main')).toContainText('The last day of each month at 09:30')
  await inspect(page, 'job')
  await click(page, 'Delete')
  await click(page.getByRole('dialog'), 'Delete')
  await expect(page.getByRole('heading', { name: 'Jobs', level: 1 })).toBeVisible()
  await expect(page.getByRole('link', { name: 'Month’s end' })).toHaveCount(0)
})

test('the administrator retimes the backups, and enters a holiday', async ({ hongyan, visitor }) => {
  const page = await visitor()
  await becomeAdministrator(page, hongyan.link)
  await open(page, 'Jobs')
  const backups = page.getByRole('row', { name: 'Back up all data' })
  await expect(backups).toContainText('Scheduled')
  await click(backups, 'Pause')
  await click(backups, 'Resume')
  await expect(backups).toContainText('Scheduled')
  await click(backups, 'Edit')
  await submit(page, { 'Time of day': '03:15' })
  await expect(backups).toContainText('Every day at 03:15')
  await inspect(page, 'platform-jobs')

  await open(page, 'Holidays')
  const year = new Date().getFullYear()
  await click(page, 'Add days')
  await submit(page, { Date: `${year}-07-20`, Until: `${year}-07-21`, Name: 'Typhoon' })
  const typhoon = page.getByRole('row', { name: 'Typhoon' })
  await expect(typhoon).toHaveCount(2)
  await inspect(page, 'holidays')
  await click(typhoon.first(), 'Undo')
  await expect(typhoon).toContainText([`${year}-07-21`])
  await expect(typhoon).toHaveCount(1)
})
