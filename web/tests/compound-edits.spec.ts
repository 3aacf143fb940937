import { expect } from '@playwright/test'
import { test } from './fixtures'
import { call, click, fill, newMerchant, open, submit } from './gestures'

test('a change inside a compound field keeps a colleague’s change to its other parts', async ({
  hongyan,
  gateway,
  visitor,
}) => {
  const page = await newMerchant(hongyan, visitor)

  await test.step('the send window', async () => {
    const marketing_caps = [{ count: 3, hours: 24 }]
    await call(page, 'PATCH', '/settings', { send_window: { start: '08:00', end: '21:00' }, marketing_caps })
    await open(page, 'Settings')
    await page.locator('main .el-select').first().click()
    await page.getByRole('option', { name: '09:00' }).first().click()
    await call(page, 'PATCH', '/settings', { send_window: { start: '08:00', end: '18:00' } })
    await click(page, 'Save')
    await expect(page.getByText('Saved', { exact: true })).toBeVisible()
    expect(await call(page, 'GET', '/settings')).toMatchObject({ send_window: { start: '09:00', end: '18:00' } })
  })

  await test.step('a list that both changed is refused', async () => {
    const marketing_caps = [
      { count: 3, hours: 24 },
      { count: 4, hours: 168 },
    ]
    await call(page, 'PATCH', '/settings', { marketing_caps })
    await page.getByRole('spinbutton').first().fill('2')
    await click(page, 'Save')
    await expect(page.getByText('Somebody else has changed this')).toBeVisible()
    expect(await call(page, 'GET', '/settings')).toMatchObject({ marketing_caps })
  })

  await test.step('the rules of risk', async () => {
    await page.goto(`${hongyan.origin}/chasing`)
    await page.getByLabel('High').first().fill('days_overdue > 99')
    const { risk } = await call<{ risk: object }>(page, 'GET', '/receivables/policy')
    await call(page, 'PATCH', '/receivables/policy', { risk: { ...risk, medium: 'days_overdue > 3' } })
    await click(page, 'Save')
    await expect
      .poll(() => call(page, 'GET', '/receivables/policy'))
      .toMatchObject({ risk: { high: 'days_overdue > 99', medium: 'days_overdue > 3' } })
  })

  await test.step('a channel', async () => {
    const channel = { name: 'Ours', kind: 'http', config: { url: gateway.url }, retry_delays_ms: [100] }
    const path = `/channels/${(await call(page, 'POST', '/channels', channel)).id}`
    await page.goto(`${hongyan.origin}/channels`)
    await click(page, 'Edit')
    await page.getByRole('dialog').locator('summary').last().click()
    await call(page, 'PATCH', path, { retry_delays_ms: [100, 900], config: { batch_size: 50 } })
    await fill(page, { 'Waits before retries (ms)': '200' })
    await click(page, 'Save')
    await expect(page.getByText('Somebody else has changed this')).toBeVisible()
    await submit(page, { 'Waits before retries (ms)': '100', Name: 'Renamed' })
    expect(await call(page, 'GET', path)).toMatchObject({
      name: 'Renamed',
      retry_delays_ms: [100, 900],
      config: { batch_size: 50 },
    })
  })
})
