import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, submit } from './gestures'
import { inspect } from './inspect'

async function exported(page: Page, button: string) {
  const download = page.waitForEvent('download')
  await click(page, button)
  await page.getByRole('menuitem', { name: 'CSV' }).click()
  const chunks = (await (await (await download).createReadStream()).toArray()) as Buffer[]
  return Buffer.concat(chunks).toString().trim().split('\r\n')
}

function tick(page: Page, name: string) {
  return page.getByRole('row', { name }).locator('.el-checkbox').click()
}

test('a list shows its total, and tags or exports all matches or those ticked', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  for (let i = 10; i < 55; i++)
    await call(page, 'POST', '/customers', { phone: `138000000${i}`, name: i % 2 ? `Odd ${i}` : `Even ${i}` })
  await open(page, 'Customers')
  await expect(page.getByText('45 in all')).toBeVisible()
  await click(page, 'Next')
  await expect(page.getByRole('row', { name: 'Even 30' })).toBeVisible()
  await expect(page.getByText('45 in all')).toBeVisible()

  await fill(page, { 'Name or phone digits': 'odd' })
  await click(page, 'Tag all 22 matches')
  await submit(page, { 'Tags to add': 'odd ones' })
  await expect(page.getByText('22 customers changed')).toBeVisible()
  const matches = await exported(page, 'Export')
  expect(matches[0]).toMatch(/^Phone,Name,Tags,/)
  expect(matches.slice(1).map((line) => line.split(',')[2])).toEqual(Array(22).fill('odd ones'))

  await tick(page, 'Odd 11')
  await click(page, 'Next')
  await tick(page, 'Odd 53')
  await inspect(page, 'ticked-customers')
  await click(page, '中文')
  const ticked = await exported(page, '导出选中的 2 条')
  expect(ticked.map((line) => line.split(',')[1])).toEqual(['姓名', 'Odd 11', 'Odd 53'])
  await click(page, 'English')
  await click(page, 'Tag 2 customers')
  await submit(page, { 'Tags to add': 'two' })
  await fill(page, { 'Name or phone digits': '' })
  await choose(page, 'Tag', 'two')
  await expect(page.getByText('2 in all', { exact: true })).toBeVisible()

  for (const number of ['A1', 'A2'])
    await call(page, 'POST', '/receivables', { number, customer: 'Acme', amount: '1', due_date: '2026-05-01' })
  await open(page, 'Invoices')
  await tick(page, 'A2')
  expect((await exported(page, 'Export 1 ticked')).map((line) => line.split(',')[0])).toEqual(['Invoice number', 'A2'])
})

test('the log finds last digits, and has the undelivered beside the failed', async ({
  hongyan,
  gateway,
  visitor,
  complaints,
}) => {
  const page = await newMerchant(hongyan, visitor)
  const channel = { name: 'Ours', kind: 'http', config: { url: gateway.url } }
  const { callback_url } = await call<{ callback_url: string }>(page, 'POST', '/channels', channel)
  const template = await call(page, 'POST', '/templates', {
    name: 'n',
    kind: 'notice',
    signature: '茶铺',
    body: '已发货',
  })
  for (const phone of ['13800015678', '13900025678', '13856780000'])
    await call(page, 'POST', '/messages', { phone, template_id: template.id })
  await expect.poll(() => gateway.received.length).toBe(3)
  const lost = gateway.received.find(({ to }) => to === '+8613900025678')
  await page.request.post(callback_url, { data: { receipts: [{ id: lost?.id, status: 'undelivered' }] } })
  await expect.poll(() => call(page, 'GET', '/messages?state=undelivered&total=true')).toMatchObject({ total: 1 })
  const search = async (user: Page, digits: string) => {
    await user.getByPlaceholder('Phone or last digits').fill(digits)
    await user.keyboard.press('Enter')
  }

  await open(page, 'Message log')
  await expect(page.getByText('3 in all')).toBeVisible()
  await search(page, '5678')
  await expect(page.getByText('2 in all')).toBeVisible()
  await expect(page.getByRole('tab')).toContainText(['Failed', 'Undelivered', 'Unknown'])
  await page.getByRole('tab', { name: 'Undelivered' }).click()
  await expect(page.getByText('1 in all')).toBeVisible()
  expect(await exported(page, 'Export')).toEqual([
    expect.stringMatching(/^Phone,State,/),
    expect.stringContaining('+8613900025678",Undelivered,'),
  ])
  await inspect(page, 'undelivered')
  await page.getByRole('tab', { name: 'All SMS' }).click()
  await search(page, '1 5678')
  await expect(page.getByRole('row', { name: '5678' })).toContainText(['138 0001 5678'])
  await tick(page, '138 0001 5678')
  await search(page, '')
  expect(await exported(page, 'Export 1 ticked')).toHaveLength(2)

  const viewer = await visitor()
  await invite(page, viewer, 'Viewer')
  await open(viewer, 'Message log')
  await search(viewer, '5678')
  await expect(viewer.getByText('2 in all')).toBeVisible()
  await search(viewer, '15678')
  await expect(viewer.getByRole('alert')).toHaveText(/^give the last 4 digits or the whole number/)
  expectRefused(complaints, 403)
})
