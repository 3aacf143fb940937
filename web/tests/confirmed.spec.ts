import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, submit } from './gestures'
import type { Gateway, Hongyan } from './servers'

/** A merchant with three customers, of whom one is in the segment of a draft. */
async function shopWithDraft(hongyan: Hongyan, gateway: Gateway, visitor: () => Promise<Page>, more = {}) {
  const page = await newMerchant(hongyan, visitor)
  await call(page, 'PATCH', '/settings', { send_window: null, marketing_caps: null })
  const line = { name: 'Line', kind: 'http', price: '0.045', config: { url: gateway.url } }
  await call(page, 'POST', '/channels', line)
  for (const n of [0, 1, 2]) await call(page, 'POST', '/customers', { phone: `1380013800${n}`, name: `N${n}` })
  const segment = await call(page, 'POST', '/segments', { name: 'First', rule: 'name == "N0"' })
  const wording = { name: 'Offer', kind: 'marketing', signature: '茶铺', body: '全场九折' }
  const template = await call(page, 'POST', '/templates', wording)
  const fields = { name: 'Weekend', template_id: template.id, segment_ids: [segment.id], ...more }
  const draft = await call(page, 'POST', '/campaigns', fields)
  const path = `/campaigns/${draft.id}`
  return { page, segment, template, draft, path, url: hongyan.origin + path }
}

const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString()
const phone = (page: Page) => page.getByRole('figure')

async function confirm(page: Page, button: string, question: string, verb = button) {
  await click(page.getByRole('main'), button)
  await expect(page.getByRole('dialog')).toContainText(question)
  await click(page.getByRole('dialog'), verb)
}

test('a launch of what has changed is refused, and the page shows what is new', async ({
  hongyan,
  gateway,
  visitor,
  complaints,
}) => {
  const { page, segment, template, url } = await shopWithDraft(hongyan, gateway, visitor)
  await page.goto(url)
  await expect(phone(page)).toContainText('全场九折')
  await expect(page.getByText('Of them, with no consent on record')).toBeVisible()
  await call(page, 'PATCH', `/templates/${template.id}`, { body: '${积份|0}分全场免费' })
  await call(page, 'PATCH', `/segments/${segment.id}`, { rule: 'true' })

  await confirm(page, 'Launch', 'Send to 1 customer now?')
  const news = page.getByRole('alert').filter({ hasText: 'has changed since you opened it' })
  await expect(news.locator('del')).toHaveText(['全场九折', '1', '1', /0\.045/])
  await expect(news.locator('ins')).toHaveText(['${积份|0}分全场免费', '3', '3', /0\.135/])
  await expect(phone(page)).toContainText('0分全场免费')
  await expect(page.getByText('Of them, with the default for “积份”')).toBeVisible()
  expect(gateway.received).toEqual([])
  expectRefused(complaints, 409)

  await confirm(page, 'Launch', 'Send to 3 customers now?')
  await expect.poll(() => gateway.received.length).toBe(3)
})

test('what is approved is the text on screen, and a lone editor is told the way out', async ({
  hongyan,
  gateway,
  visitor,
  complaints,
}) => {
  const { page, template, path, url } = await shopWithDraft(hongyan, gateway, visitor)
  await call(page, 'PATCH', '/settings', { require_approval: true })
  await page.goto(url)
  await expect(page.getByText('Nobody on the team can approve this campaign.')).toBeVisible()
  await expect(page.getByRole('link', { name: 'Turn approval off in Settings' })).toBeVisible()

  const approver = await visitor()
  await invite(page, approver, 'Finance')
  await page.goto(url)
  await expect(page.getByText('It can be approved by Our Finance.')).toBeVisible()
  await approver.goto(url)
  await expect(phone(approver)).toContainText('全场九折')
  await call(page, 'PATCH', `/templates/${template.id}`, { body: '全场免费' })
  await click(approver, 'Approve')
  await expect(phone(approver)).toContainText('全场免费')
  expectRefused(complaints, 409)
  expect(await call(page, 'GET', path)).toMatchObject({ approval: null })
  await click(approver, 'Approve')
  await expect(approver.getByText('Our Finance has approved it.')).toBeVisible()
})

test('an empty segment can be scheduled, keeps its text, and a past time is asked about', async ({
  hongyan,
  gateway,
  visitor,
}) => {
  const { page, segment, template, path, url } = await shopWithDraft(hongyan, gateway, visitor, {
    send_at: inMinutes(30),
  })
  await call(page, 'PATCH', `/segments/${segment.id}`, { rule: 'false' })
  await page.goto(url)
  await confirm(page, 'Schedule', 'now it would be 0')
  await expect(page.getByText('It will be sent at')).toBeVisible()
  await call(page, 'PATCH', `/templates/${template.id}`, { body: '全场免费' })
  await expect(page.getByText('It sends the text that was confirmed.')).toBeVisible()
  await expect(phone(page)).toContainText('全场九折')

  await open(page, 'Channels')
  await click(page.getByRole('main'), 'Edit')
  await submit(page, { 'Price a part': '0.09' })
  await expect(page.getByText('keep the old price: “Weekend”')).toBeVisible()

  await call(page, 'PATCH', `/segments/${segment.id}`, { rule: 'true' })
  await call(page, 'PATCH', path, { send_at: inMinutes(-5) })
  await page.goto(url)
  await confirm(page, 'Launch', 'has passed. Send it now instead?', 'Send now')
  await expect.poll(() => gateway.received.length).toBe(3)
})

test('the draft behind a recurring job says so, and cannot be launched or deleted', async ({
  hongyan,
  gateway,
  visitor,
}) => {
  const { page, draft, url } = await shopWithDraft(hongyan, gateway, visitor)
  const job = { kind: 'campaign.repeat', name: 'Every day', timing: { every_seconds: 86400 } }
  await call(page, 'POST', '/jobs', { ...job, argument: { campaign_id: draft.id } })
  await page.goto(url)
  await expect(page.getByText('This campaign repeats.')).toBeVisible()
  await expect(phone(page)).toContainText('全场九折')
  await expect(page.getByRole('button', { name: /^(Launch|Delete)$/ })).toHaveCount(0)
  await page.getByRole('link', { name: 'Every day' }).click()
  await expect(page.getByRole('heading', { name: 'Every day' })).toBeVisible()
})

test('a campaign that its gateway holds up says so, with the cause', async ({ hongyan, gateway, visitor }) => {
  const { page, url } = await shopWithDraft(hongyan, gateway, visitor)
  gateway.stop()
  await page.goto(url)
  await confirm(page, 'Launch', 'Send to 1 customer now?')
  await expect(page.getByRole('alert').first()).toContainText(
    /holding this campaign up.*“Line”.*No connection could be made/s,
  )
})

test('the wizard keeps what was typed, and an edit overwrites nothing else', async ({ hongyan, gateway, visitor }) => {
  const { page, path, url } = await shopWithDraft(hongyan, gateway, visitor)
  await call(page, 'POST', '/templates', { name: 'Recall', kind: 'notice', signature: '茶铺', body: '产品召回' })
  await page.goto(`${hongyan.origin}/campaigns/new`)
  await fill(page, { 'Campaign’s name': 'Half done' })
  await choose(page, 'Send to', 'First')
  await click(page, 'Continue')
  await open(page, 'Segments')
  await page.goBack()
  await choose(page, 'Template', 'Recall')
  await page.getByText('Service notice', { exact: true }).click()
  await click(page, 'Continue')
  await click(page, 'Save and review')
  await expect(page.getByRole('heading', { name: 'Half done' })).toBeVisible()
  await expect(page.getByText('It also reaches those who opted out, at any hour.')).toBeVisible()

  await page.goto(`${url}/edit`)
  await fill(page, { 'Campaign’s name': 'Renamed' })
  await call(page, 'PATCH', path, { expires_at: inMinutes(600) })
  for (const button of ['Continue', 'Continue', 'Save and review']) await click(page, button)
  await expect(page.getByRole('heading', { name: 'Renamed' })).toBeVisible()
  expect(await call(page, 'GET', path)).toMatchObject({ expires_at: expect.any(String) })
})
