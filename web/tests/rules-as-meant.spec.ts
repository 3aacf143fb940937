import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, newMerchant, open, submit } from './gestures'

async function addCustomers(page: Page) {
  const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString()
  for (const [phone, city, days] of [
    ['13800000001', '上海', -3],
    ['13900000002', '北京', 3],
    ['13900000003', '深圳', 200],
  ] as const)
    await call(page, 'POST', '/customers', { phone, tags: ['vip'], attributes: { city, seen: inDays(days) } })
}

function expectMatches(page: Page, ...phones: string[]) {
  return expect(page.locator('[aria-busy=false] li a')).toHaveText(phones.map((phone) => new RegExp(`${phone}$`)))
}

test('the builder picks those who were meant', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await addCustomers(page)
  const old = await call(page, 'POST', '/segments', { name: 'Recent', rule: 'days_since(seen) <= 7' })

  await test.step('a saved rule that takes in the future is pointed out, and mended', async () => {
    await open(page, 'Segments')
    await expect(page.getByRole('note')).toContainText('every future date of “seen”')
    await page.getByRole('link', { name: 'Recent' }).click()
    await expectMatches(page, '1', '2', '3')
    await expect(page.getByRole('note')).toContainText('0 <= days_since(seen) <= 7')
    await choose(page, 'Comparison', 'is in the next')
    await expectMatches(page, '2')
    await choose(page, 'Comparison', 'is in the last')
    await expectMatches(page, '1')
    await expect(page.getByRole('note')).toBeHidden()
  })

  await test.step('saving keeps a colleague’s new name', async () => {
    await call(page, 'PATCH', `/segments/${old.id}`, { name: 'This week' })
    await click(page, 'Save')
    await expect(page.getByRole('row', { name: 'This week' })).toContainText('0 <= days_since(seen) <= 7')
  })

  await test.step('a stray space, two cities in one entry, and a phone with no country code', async () => {
    await click(page, 'New segment')
    await click(page, 'Condition')
    await choose(page, 'Field', 'city')
    await fill(page, { Value: '深圳 ' })
    await expectMatches(page, '3')
    await choose(page, 'Comparison', 'is one of')
    await page.locator('.el-input-tag input').fill('上海，北京')
    await page.getByLabel('Name', { exact: true }).click()
    await expect(page.locator('.el-input-tag .el-tag')).toHaveText(['深圳', '上海', '北京'])
    await expectMatches(page, '1', '2', '3')
    await choose(page, 'Field', 'Phone')
    await choose(page, 'Comparison', 'starts with')
    await fill(page, { Value: '138' })
    await expectMatches(page, '1')
  })
})

test('a tag or an attribute that a segment names stays', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await addCustomers(page)
  await call(page, 'POST', '/segments', { name: 'Ordinary', rule: '"vip" not in tags && city != nil' })
  await page.goto(`${hongyan.origin}/attributes`)
  for (const name of ['vip', 'city']) {
    await click(page.getByRole('row', { name }), 'Delete')
    await click(page.getByRole('dialog'), 'Delete')
    await expect(page.getByText(`“${name}” is used by these segments: “Ordinary”`)).toBeVisible()
    await expect(page.getByRole('dialog')).toBeHidden()
  }
  expectRefused(complaints, 409)

  const { items } = await call<{ items: { id: string; name: string }[] }>(page, 'GET', '/attributes')
  await click(page.getByRole('row', { name: 'seen' }), 'Edit')
  await call(page, 'PATCH', `/attributes/${items.find(({ name }) => name === 'seen')?.id}`, { type: 'text' })
  await submit(page, { Name: 'last seen' })
  await expect(page.getByRole('row', { name: 'last seen' })).toContainText('Text')
})
