import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { apply, becomeAdministrator, call, choose, click, fill, open, submit, takeSecret } from './gestures'
import { inspect } from './inspect'

async function runTest(page: Page, channel: string, verdict: string) {
  await click(page.getByRole('row', { name: channel }), 'Test')
  await click(page, 'Run the test')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText(verdict)
  await click(page, 'Done')
}

async function topUp(admin: Page, values: Record<string, string>) {
  await open(admin, 'Merchants')
  await click(admin, 'Wallet')
  await click(admin, 'Top up')
  await submit(admin, values, 'Top up')
}

async function firstId(page: Page, list: string) {
  return (await call<{ items: [{ id: string }] }>(page, 'GET', list)).items[0].id
}

/** Makes a draft to two customers, with a template that is approved on the merchant's one channel. */
async function draftCampaign(page: Page, admin: Page) {
  await call(page, 'PATCH', '/settings', { send_window: null })
  for (const phone of ['13800000001', '13800000002']) await call(page, 'POST', '/customers', { phone })
  const segment = await call(page, 'POST', '/segments', { name: 'All', rule: 'true' })
  const template = await call(page, 'POST', '/templates', {
    name: 'Offer',
    kind: 'marketing',
    signature: '茶铺',
    body: '春茶上市',
  })
  await call(page, 'PUT', `/templates/${template.id}/channels/${await firstId(page, '/channels')}`, {})
  await call(admin, 'POST', `/admin/reviews/${await firstId(admin, '/admin/reviews')}/approve`, {})
  return call(page, 'POST', '/campaigns', { name: 'Spring tea', template_id: template.id, segment_ids: [segment.id] })
}

test('a platform channel, a wallet, a webhook and the inbox', async ({ hongyan, gateway, visitor, complaints }) => {
  const [admin, page] = [await visitor(), await visitor()]
  await apply(page, hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Approve')
  await expect(admin.getByRole('row', { name: 'Tea shop' })).toContainText('Active')
  await click(page, 'Check again')
  await open(page, 'Wallet')
  await expect(page.getByText('You need no balance')).toBeVisible()

  await test.step('the administrator makes a priced channel, and tests it', async () => {
    await open(admin, 'Channels')
    await click(admin, 'New channel')
    await choose(admin, 'Type', 'HTTP gateway')
    await submit(admin, { Name: 'Shared', 'Send URL': gateway.url, 'Messages a call': '5', 'Price a part': '0.045' })
    await runTest(admin, 'Shared', 'The address and the credentials were accepted.')
    expect(gateway.received).toEqual([])
  })

  await test.step('an edit keeps the secret, and unfolds a field that is refused', async () => {
    await click(admin, 'Edit')
    await expect(admin.getByLabel('Send URL')).toHaveValue('')
    await expect(admin.getByLabel('Messages a call')).toHaveValue('5')
    await admin.getByText('Routing and roll-out').click()
    await fill(admin, { Countries: 'cn, Mars', 'Roll-out (%)': '20' })
    await fill(admin, { 'Always included': '138 0000 0001' })
    await admin.getByText('Routing and roll-out').click()
    await click(admin, 'Save')
    await expect(admin.getByText('"Mars" is not a country')).toBeVisible()
    expectRefused(complaints, 422)
    await submit(admin, { Countries: 'cn' })
    await expect(admin.getByRole('row', { name: 'Shared' })).toContainText(/127\.0\.0\.1.*CN.*20% and 1 listed/)
    await click(admin, 'Edit')
    await admin.getByText('Routing and roll-out').click()
    await submit(admin, { 'Roll-out (%)': '100' })
    await expect(admin.getByRole('row', { name: 'Shared' })).not.toContainText('Roll-out')
  })

  await test.step('the administrator grants it, tops the merchant up and sets a quota', async () => {
    await click(admin, 'Merchants')
    await admin.getByRole('dialog').locator('.el-switch').click()
    await expect(admin.getByRole('switch', { name: 'Tea shop' })).toBeChecked()
    await click(admin, 'Done')
    await topUp(admin, { Amount: '0.01', Reference: 'BANK-1', Note: 'A first cent' })
    await click(admin, 'Daily quota')
    await submit(admin, { 'Most SMS in a day': '5000' })
    await expect(admin.getByRole('row', { name: 'BANK-1' })).toContainText('¥0.01')
    await inspect(admin, 'platform-wallet')
  })

  await test.step('the merchant sees the price and the wallet', async () => {
    await open(page, 'Channels')
    await expect(page.getByRole('row', { name: 'Shared' })).toContainText('¥0.045')
    await expect(page.getByRole('row', { name: 'Shared' }).getByRole('button')).toHaveCount(0)
    await open(page, 'Wallet')
    await expect(page.getByText('To top it up, ask the administrator.')).toBeVisible()
    await expect(page.getByText('of a daily quota of 5,000')).toBeVisible()
    await expect(page.getByRole('row', { name: 'BANK-1' })).toContainText('A first cent')
    const download = page.waitForEvent('download')
    await click(page, 'Export')
    await page.getByRole('menuitem', { name: 'CSV' }).click()
    expect((await (await (await download).createReadStream()).toArray()).join('')).toContain('BANK-1')
  })

  await test.step('a campaign waits for enough money, and is charged its cost', async () => {
    await page.goto(`${hongyan.origin}/campaigns/${(await draftCampaign(page, admin)).id}`)
    await expect(page.getByText('The balance of CN¥0.01 does not cover the CN¥0.09')).toBeVisible()
    await expect(page.getByRole('button', { name: 'Launch' })).toBeDisabled()
    await inspect(page, 'campaigns-short')
    await topUp(admin, { Amount: '100', Reference: 'BANK-2' })
    await expect(admin.getByRole('row', { name: 'BANK-2' })).toContainText('¥100.00')
    await click(page, 'Check again')
    await click(page, 'Launch')
    await expect(page.getByRole('dialog')).toContainText('The expected cost is CN¥0.09.')
    await click(page.getByRole('dialog'), 'Launch')
    await expect(page.getByText('Billed parts 2 · Cost CN¥0.09')).toBeVisible()
    expect(gateway.received).toHaveLength(2)
    await open(page, 'Wallet')
    await expect(page.getByText('CN¥99.92')).toBeVisible()
    await expect(page.getByRole('row', { name: 'Spring tea' })).toContainText('¥0.09')
  })

  await test.step('the merchant adds a webhook, and tests it', async () => {
    await open(page, 'Channels')
    await click(page, 'New channel')
    await choose(page, 'Type', 'Webhook')
    await page.getByText('Somebody opts out').click()
    await inspect(page, 'channels-webhook')
    const secret = `whsec_${Buffer.alloc(32, 'test').toString('base64')}`
    await submit(page, { Name: 'Our CRM', URL: gateway.url, 'Signing secret': secret })
    await runTest(page, 'Our CRM', 'The test message was accepted.')
    expect(gateway.events).toEqual(['channel.test'])
  })

  await test.step('an opt-out reaches the inbox, the webhook and the log', async () => {
    await click(page, 'New channel')
    await choose(page, 'Type', 'HTTP gateway')
    await submit(page, { Name: 'Our gateway', 'Send URL': gateway.url })
    await click(page, 'Callback URL')
    const replies = [
      { from: '13800000008', text: '几点关门？' },
      { from: '13800000009', text: 'TD' },
    ]
    expect((await page.request.post(await takeSecret(page), { data: { replies } })).ok()).toBe(true)
    await inspect(page, 'channels-mixed')
    await open(page, 'Inbox')
    await expect(page.getByRole('row', { name: '138 0000 0009' })).toContainText('Opt-out')
    await page.getByLabel('Phone').fill('138 0000 0008')
    await page.keyboard.press('Enter')
    await expect(page.locator('tbody tr')).toHaveText([/几点关门？\s*Our gateway/])
    await expect.poll(() => gateway.events).toEqual(['channel.test', 'recipient.opted_out'])
    await open(page, 'Message log')
    await page.getByRole('tab', { name: 'Staff and webhooks' }).click()
    await expect(page.getByRole('row', { name: '138 0000 0009' })).toContainText('Somebody opts out')
    await inspect(page, 'messages-staff')
  })

  await test.step('the merchant tests its gateway with a message', async () => {
    await open(page, 'Channels')
    await click(page.getByRole('row', { name: 'Our gateway' }), 'Test')
    await fill(page, { Phone: '13900000009' })
    await choose(page, 'Template', 'Offer')
    await click(page, 'Run the test')
    await expect(page.getByText('The test message was accepted.')).toBeVisible()
    expect(gateway.received.at(-1)?.to).toBe('+8613900000009')
    await inspect(page, 'channels-test')
    await click(page, 'Done')
  })

  await test.step('a withdrawn channel leaves the merchant’s list', async () => {
    await open(admin, 'Channels')
    await click(admin, 'Merchants')
    await admin.getByRole('dialog').locator('.el-switch').click()
    await expect(admin.getByRole('switch', { name: 'Tea shop' })).not.toBeChecked()
    await page.reload()
    await expect(page.locator('tbody tr')).toHaveText([/Our gateway/, /Our CRM/])
  })

  await test.step('a test says so when the gateway is down', async () => {
    gateway.stop()
    await runTest(page, 'Our gateway', 'No connection could be made')
  })
})
