import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { call, click, fill, newMerchant, open, submit, upload } from './gestures'

interface Customer {
  name: string
  tags: string[]
  attributes: object
}

function type(page: Page, label: string, text: string) {
  return page.getByRole('combobox', { name: label, exact: true }).last().fill(text)
}

test('a form saves only what was changed in it', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)

  await test.step('the settings', async () => {
    await open(page, 'Settings')
    await page.getByText('Send marketing only between').click()
    await call(page, 'PATCH', '/settings', { require_approval: true, marketing_caps: [{ count: 2, hours: 48 }] })
    await click(page, 'Save')
    await expect(page.getByLabel('A second person must approve each campaign')).toBeChecked()
    expect(await call(page, 'GET', '/settings')).toMatchObject({
      send_window: null,
      require_approval: true,
      marketing_caps: [{ count: 2, hours: 48 }],
    })
    await page.getByText('Market only to those whose consent is recorded').click()
    await call(page, 'PATCH', '/settings', { send_window: { start: '09:00', end: '18:00' } })
    await click(page, 'Save')
    await expect
      .poll(() => call(page, 'GET', '/settings'))
      .toMatchObject({ send_window: { start: '09:00' }, require_consent: true })
  })

  await test.step('a customer', async () => {
    await call(page, 'POST', '/attributes', { name: 'seen', type: 'date' })
    const customer = {
      phone: '13800000001',
      name: 'Ann',
      tags: ['old', 'kept'],
      attributes: { city: 'Leeds', tier: 'a', seen: '2026-05-01 17:30' },
    }
    const path = `/customers/${(await call(page, 'POST', '/customers', customer)).id}`
    await page.goto(hongyan.origin + path)
    await click(page, 'Edit')
    await expect(page.getByLabel('seen')).toHaveValue(/^2026-05-01 17:30/)
    await page.getByRole('dialog').locator('.el-tag', { hasText: 'old' }).locator('.el-tag__close').click()
    await call(page, 'PATCH', path, { name: 'Anne', add_tags: ['theirs'], attributes: { tier: 'b' } })
    await submit(page, { city: 'York' })
    const saved = await call<Customer>(page, 'GET', path)
    expect(saved).toMatchObject({ name: 'Anne', attributes: { city: 'York', tier: 'b' } })
    expect(saved.tags.sort()).toEqual(['kept', 'theirs'])
  })

  await test.step('one of the staff', async () => {
    const person = { code: 's1', name: 'North desk', addresses: { email: 'old@example.com' } }
    const path = `/staff/${(await call(page, 'POST', '/staff', person)).id}`
    await open(page, 'Staff')
    await click(page, 'Edit')
    await call(page, 'PATCH', path, { addresses: { email: 'new@example.com' } })
    await submit(page, { Phone: '13800138000' })
    expect(await call(page, 'GET', path)).toMatchObject({
      addresses: { email: 'new@example.com', phone: '+8613800138000' },
    })
  })
})

test('what is typed and left without Enter is taken', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const tags = async () => (await call<{ items: Customer[] }>(page, 'GET', '/customers')).items[0]?.tags.sort()

  await open(page, 'Customers')
  await click(page, 'Add a customer')
  await type(page, 'Tags', 'silver')
  await page.keyboard.press('Tab')
  await type(page, 'Tags', 'taken back')
  await page.keyboard.press('Escape')
  await page.keyboard.press('Tab')
  await type(page, 'Tags', '金卡 ')
  await submit(page, { Phone: '13800000001' })
  expect(await tags()).toEqual(['silver', '金卡'])

  await open(page, 'Customers')
  await click(page, 'Tag the 1 match')
  await type(page, 'Tags to remove', 'SILVER')
  await type(page, 'Tags to add', 'gold')
  await page.getByRole('dialog').getByRole('heading').click()
  await submit(page, {})
  expect(await tags()).toEqual(['gold', '金卡'])

  await click(page, 'Tag the 1 match')
  await type(page, 'Tags to add', 'sil')
  await page.getByRole('option', { name: 'silver' }).last().click()
  await page.getByRole('dialog').getByRole('heading').click()
  await submit(page, {})
  expect(await tags(), 'a choice from the list replaces what was typed').toEqual(['gold', 'silver', '金卡'])

  await open(page, 'Staff')
  await click(page, 'Add a person')
  await type(page, 'Role', 'Finance')
  await type(page, 'Supervisor', 'm9')
  await submit(page, { Code: 's1', Name: 'North desk' })
  expect(await call(page, 'GET', '/staff')).toMatchObject({ items: [{ role: 'finance', supervisor_code: 'm9' }] })

  await open(page, 'Import')
  await upload(page, 'open.csv', 'number,customer,amount,due date\nA1,Acme,10,2026-05-01\n')
  await type(page, 'Book', 'South')
  await click(page, 'Check the file')
  await click(page, 'Import')
  await expect(page.getByRole('button', { name: 'Import another' })).toBeVisible()
  expect(await call(page, 'GET', '/receivables')).toMatchObject({ items: [{ book: 'South' }] })
})

test('an empty retry box means the defaults', async ({ hongyan, gateway, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const channel = { name: 'Ours', kind: 'http', config: { url: gateway.url }, retry_delays_ms: [100] }
  const path = `/channels/${(await call(page, 'POST', '/channels', channel)).id}`
  const edit = async (change: () => Promise<void>) => {
    await page.goto(`${hongyan.origin}/channels`)
    await click(page, 'Edit')
    await page.getByRole('dialog').locator('summary').last().click()
    await change()
    await submit(page, {})
    return (await call<{ retry_delays_ms: number[] | null }>(page, 'GET', path)).retry_delays_ms
  }
  const never = () => page.getByText('No retries').click()
  expect(await edit(() => fill(page, { 'Waits before retries (ms)': '' }))).toBeNull()
  expect(await edit(never)).toEqual([])
  expect(await edit(never)).toBeNull()
  expect(await edit(() => fill(page, { 'Waits before retries (ms)': '5, 10' }))).toEqual([5, 10])
})
