import { expect, type Page } from '@playwright/test'
import { readFile } from 'node:fs/promises'
import { test } from './fixtures'
import { call, click, fill, newMerchant, open, submit, upload } from './gestures'
import { inspect } from './inspect'

const rowsOf = (page: Page) => page.locator('main tbody tr')

test('the import wizard asks how they agreed, reads refusals, and survives being left', async ({
  hongyan,
  visitor,
}) => {
  const page = await newMerchant(hongyan, visitor)
  await page.goto(`${hongyan.origin}/imports/new`)
  await upload(page, 'members.csv', '手机号,姓名,是否退订\n13800138000,Ann,否\n13800138001,Bob,是\n')
  await expect(page.getByRole('row', { name: /是否退订/ })).toContainText('Opted out')
  await expect(page.getByText('their consent is unrecorded')).toBeVisible()
  await fill(page, { 'How did they agree to marketing?': 'Membership form' })
  await inspect(page, 'import-consent')

  await open(page, 'Blacklist')
  await page.reload()
  await page.goto(`${hongyan.origin}/imports/new`)
  await expect(page.getByLabel('How did they agree to marketing?')).toHaveValue('Membership form')
  await expect(page.getByRole('row', { name: /姓名/ })).toContainText('Ann')
  await click(page, 'Import')
  await click(page, 'Import another')
  await expect(page.getByRole('heading', { name: 'Import customers' })).toBeVisible()
  await expect(page.getByLabel('How did they agree to marketing?')).toBeHidden()

  await open(page, 'Customers')
  await page.getByRole('link', { name: '138 0013 8000' }).click()
  await expect(page.getByText('Agreed to marketing')).toBeVisible()
  await expect(page.getByRole('row', { name: /Membership form/ })).toContainText('Time not known')
  await click(page, 'Record consent')
  await page.getByRole('dialog').getByText('Refuses').click()
  await submit(page, { How: 'At the till' })
  await expect(page.getByText('Refused: gets no marketing')).toBeVisible()
  await expect(page.getByRole('row', { name: /At the till/ })).toContainText('Refused')
  await expect(page.getByRole('row', { name: /Membership form/ })).toBeVisible()

  await click(page, 'Record consent')
  await fill(page, { How: 'Membership form' })
  await click(page.getByRole('dialog'), 'Save')
  await expect(page.getByRole('dialog')).toContainText('If they have agreed since, say when.')
  await click(page.getByRole('dialog'), 'Cancel')

  await open(page, 'Blacklist')
  await expect(rowsOf(page)).toHaveText([/138 0013 8001.*Imported data/])
  await click(page, 'Import a list')
  await upload(page, 'list.csv', '手机号,是否退订\n13800138002,否\n13800138003,是\n')
  await click(page.getByRole('dialog'), 'Import')
  await expect(page.getByText('Added: 1. Already listed: 0. Skipped, as they have not refused: 1.')).toBeVisible()
  await expect(rowsOf(page)).toHaveCount(2)
  await page.getByRole('textbox').fill('+86138****8003')
  await page.keyboard.press('Enter')
  await expect(rowsOf(page)).toHaveText([/138 0013 8003.*Added by the merchant/])
})

test('unclear replies are settled by one click, and a number’s record is downloaded', async ({
  hongyan,
  gateway,
  visitor,
}) => {
  const page = await newMerchant(hongyan, visitor)
  const channel = await call<{ callback_url: string }>(page, 'POST', '/channels', {
    name: 'Gateway',
    kind: 'http',
    config: { url: gateway.url },
  })
  const { id } = await call(page, 'POST', '/customers', { phone: '13800131111' })
  const replies = [
    { from: '13800131111', text: '天天发，烦不烦' },
    { from: '13800132222', text: '退订金怎么退' },
    { from: '13800133333', text: '谢谢' },
  ]
  await expect(await page.request.post(channel.callback_url, { data: { replies } })).toBeOK()

  await page.goto(`${hongyan.origin}/customers/${id}`)
  await page.getByRole('link', { name: 'Gets no marketing until their reply is settled' }).click()
  await expect(page.getByText('2 replies may be refusals')).toBeVisible()
  await expect(rowsOf(page)).toHaveCount(2)
  await inspect(page, 'inbox-unclear')
  await click(page.getByRole('row', { name: /退订金/ }), 'Not a refusal')
  await click(page.getByRole('row', { name: /烦不烦/ }), 'Opt out')
  await expect(page.getByText(/may be (a )?refusal/i)).toHaveCount(0)

  await page.getByText('Only those that wait').click()
  await expect(page.getByText('3 in all')).toBeVisible()
  await page.getByRole('textbox').fill('138****1111')
  await page.keyboard.press('Enter')
  await expect(rowsOf(page)).toHaveText([/烦不烦.*Opt-out/])

  const masked = { replies: [{ from: '+861370000****', text: 'TD' }] }
  await expect(await page.request.post(channel.callback_url, { data: masked })).toBeOK()
  await page.goto(`${hongyan.origin}/inbox?unclear=true`)
  await expect(rowsOf(page)).toHaveText([/so it still gets marketing/])
  await expect(rowsOf(page).getByRole('button')).toHaveText(['Dismiss'])
  await inspect(page, 'inbox-masked')

  await call(page, 'POST', '/blacklist', { phone: '13800134444', scope: 'all', reason: 'Complained' })
  await open(page, 'Blacklist')
  await click(page, 'Add to blacklist')
  await submit(page, { Phone: '13800134444' })
  await expect(page.getByText('was on the blacklist already')).toBeVisible()
  await expect(page.getByRole('row', { name: /4444/ })).toContainText(/Every message.*Complained/)
  await expect(page.getByText('2 in all')).toBeVisible()
  await page.getByRole('textbox').fill('1111')
  await page.keyboard.press('Enter')
  await expect(rowsOf(page)).toHaveCount(1)

  await click(page, 'Consent record')
  await expect(page.getByRole('dialog').locator('tbody tr')).toHaveText([/Reply.*烦不烦/, /Opted out.*by SMS/])
  await click(page, 'Export')
  const download = page.waitForEvent('download')
  await page.getByRole('menuitem', { name: 'CSV' }).click()
  expect(await readFile(await (await download).path(), 'utf8')).toContain('Opted out,By reply,天天发，烦不烦')
})

test('an erased opt-out is shown when its customer is added again', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const phone = '13800138000'
  const erased = await call(page, 'POST', '/customers', { phone })
  await call(page, 'POST', '/blacklist', { phone })
  await call(page, 'DELETE', `/customers/${erased.id}`)
  const { id } = await call(page, 'POST', '/customers', { phone, attributes: { seen: '2026-05-01 17:30' } })
  await page.goto(`${hongyan.origin}/customers/${id}`)
  await expect(page.getByRole('alert')).toContainText(
    /On the blacklist: gets no marketing.*Kept from an erased customer/,
  )
  await expect(page.getByRole('main')).toContainText('2026-05-01 17:30')
  await inspect(page, 'customer-opted-out')
})

test('a dead number shows its rest, until it is blocked for good', async ({ hongyan, gateway, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const phone = '13800138000'
  const channel = await call<{ callback_url: string }>(page, 'POST', '/channels', {
    name: 'Gateway',
    kind: 'http',
    config: { url: gateway.url },
  })
  const { id } = await call(page, 'POST', '/customers', { phone })
  const template = await call(page, 'POST', '/templates', { name: 'n', kind: 'notice', signature: 'Shop', body: 'Hi' })
  for (let strike = 0; strike < 3; strike++) {
    const sent = await call(page, 'POST', '/messages', { phone, template_id: template.id })
    await expect
      .poll(async () => (await call<{ state: string }>(page, 'GET', `/messages/${sent.id}`)).state)
      .toBe('accepted')
    const receipts = [{ id: sent.id, status: 'undelivered', number: 'dead' }]
    await expect(await page.request.post(channel.callback_url, { data: { receipts } })).toBeOK()
  }
  await open(page, 'Blacklist')
  await expect(rowsOf(page)).toHaveText([/dead number.*Rests until \S+/])
  await inspect(page, 'blacklist-resting')

  await page.goto(`${hongyan.origin}/customers/${id}`)
  await expect(page.getByText('A dead number: gets no marketing until')).toBeVisible()
  await click(page, 'Add to blacklist')
  await submit(page, {})
  await expect(page.getByText('On the blacklist: gets no marketing')).toBeVisible()
  await open(page, 'Blacklist')
  await expect(rowsOf(page)).toHaveText([/Added by the merchant.*Until removed/])
})
