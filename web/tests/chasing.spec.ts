import { expect, type Page } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, submit } from './gestures'
import { inspect } from './inspect'
import type { ChatApp } from './servers'

/** A date in the merchant's zone, some days from today. */
function dayIn(days: number) {
  return new Date(Date.now() + days * 86_400_000).toLocaleDateString('sv', { timeZone: 'Asia/Shanghai' })
}

function region(page: Page, name: string) {
  return page.getByRole('region', { name, exact: true })
}

function addChat(page: Page, { endpoint }: ChatApp) {
  const config = { corp_id: 'corp', secret: 'secret', agent_id: 1, endpoint }
  return call(page, 'POST', '/channels', { name: 'Chat', kind: 'wecom_app', config })
}

/** North has three invoices overdue and one nearly due. West has one overdue, and one has no owner. */
async function fillBooks(page: Page) {
  for (const [code, name, role, supervisor_code] of [
    ['boss', 'Head of sales', 'manager'],
    ['north', 'North desk', 'sales', 'boss'],
    ['west', 'West desk', 'sales', 'boss'],
  ])
    await call(page, 'POST', '/staff', { code, name, role, supervisor_code, addresses: { wecom_app: code } })
  for (const [number, customer, amount, days, owner, currency] of [
    ['LOW-1', '<b>Acme</b>', '300', -2, 'north'],
    ['HIGH-1', '杭州西湖茶叶进出口贸易有限公司', '1250000', -70, 'north'],
    ['MID-1', 'Bolt', '80', -20, 'north', 'USD'],
    ['SOON-1', 'Bolt', '500', 2, 'north'],
    ['WEST-1', 'Crane', '900', -5, 'west'],
    ['STRAY-1', 'Delta', '40', -5],
  ] as const)
    await call(page, 'POST', '/receivables', { number, customer, amount, due_date: dayIn(days), owner, currency })
}

test('a policy is tried before it is saved', async ({ hongyan, gateway, chatApp, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await fillBooks(page)
  const chat = await addChat(page, chatApp)
  const sms = await call(page, 'POST', '/channels', { name: 'Line', kind: 'http', config: { url: gateway.url } })
  await open(page, 'Policy')
  const [dryRun, channels] = [region(page, 'Dry run'), region(page, 'Channels')]

  await test.step('a wrong rule is refused at its field, by a dry run and by saving', async () => {
    await fill(page, { 'High risk': 'lateness > 3' })
    for (const button of ['Try it', 'Save']) {
      await click(page, button)
      await expect(region(page, 'Risk grades').getByRole('alert')).toContainText('lateness')
    }
    await expect(region(page, 'Risk grades').getByRole('alert')).toBeInViewport()
    expectRefused(complaints, 422)
  })

  await test.step('a dry run follows the unsaved fields', async () => {
    await fill(page, { 'High risk': 'currency == "USD"', 'Warn ahead (days)': '3' })
    await page.getByRole('radiogroup').getByText('English').click()
    await choose(page, 'Default owner', 'West desk (west)')
    await click(page, 'Try it')
    await expect(dryRun).toContainText('Digests: 2. Invoices: 6.')
    await expect(dryRun).toContainText(/1\. \[High\] Bolt, MID-1.*SOON-1.*due in 2 days.*West desk.*STRAY-1/s)
    await expect(page.getByRole('alert')).toHaveCount(0)
    await fill(dryRun, { 'Business date': dayIn(-100) })
    await page.keyboard.press('Enter')
    await click(page, 'Try it')
    await expect(dryRun).toContainText('Nothing would be pushed')
    await fill(page, { 'Most invoices in a text': '20' })
    await page.keyboard.press('Tab')
    await expect(dryRun).toContainText('has changed since')
    expect(await call(page, 'GET', '/receivables/policy')).toMatchObject({ warn_days: 0, language: 'zh' })
    expect(await call(page, 'GET', '/receivables/digests')).toMatchObject({ items: [] })
  })

  await test.step('an SMS must come last, also for a role', async () => {
    await choose(page, 'Add a channel', 'Line')
    await choose(page, 'Add a channel', 'Chat')
    await expect(channels.getByRole('listitem')).toHaveText([/Chat/, /Line/])
    await click(page, 'Use other channels for a role')
    await choose(page, 'Role', 'Legal')
    await click(channels, 'Move up')
    await click(page, 'Save')
    await expect(channels.getByRole('alert')).toContainText('SMS channels come last')
    expectRefused(complaints, 422)
    await click(channels.getByRole('listitem').nth(2), 'Remove')
  })

  await test.step('a step of the ladder needs some days', async () => {
    await click(page, 'Add a step')
    await choose(page, 'Step 3: tell', 'Finance')
    await fill(page, { 'Step 3: days': '0' })
    await click(page, 'Save')
    await expect(region(page, 'Escalation').getByRole('alert')).toBeVisible()
    expectRefused(complaints, 422)
    await fill(page, { 'Step 3: days': '10', 'Data is stale after (days)': '5' })
  })

  await test.step('every field is saved', async () => {
    await page.getByText('Scan automatically').click()
    await page.getByText('Leave out disputed invoices').click()
    await click(page, 'Save')
    await expect(page.getByText('Not saved yet')).toBeHidden()
    await expect(channels).toContainText('A digest is waiting')
    expect(await call(page, 'GET', '/receivables/policy')).toMatchObject({
      channel_ids: [chat.id, sms.id],
      role_channels: [{ role: 'legal', channel_ids: [chat.id] }],
      scans_enabled: true,
      language: 'en',
      default_owner: 'west',
      warn_days: 3,
      skip_disputed: true,
      stale_after_days: 5,
      most_lines: 20,
      risk: { high: 'currency == "USD"' },
      ladder: [{ to: 'supervisor' }, { to: 'legal' }, { after_days: 10, to: 'finance' }],
    })
    await page.reload()
    await click(page, 'Try it')
    await expect(dryRun).toContainText('North desk')
    await inspect(page, 'policy')
    await page.getByRole('link', { name: 'Set the times' }).click()
    await expect(page.getByRole('row', { name: 'Scan receivables' })).toBeVisible()
  })
})

test('a digest waits, is retried, and is acted on by its link', async ({ hongyan, chatApp, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await fillBooks(page)
  await call(page, 'PATCH', '/receivables/policy', { language: 'en', stale_after_days: 0 })
  await open(page, 'Digests')
  const [queue, list] = [region(page, 'Compensation queue'), region(page, 'All digests')]
  const north = { name: 'North desk' }

  await test.step('with no channel, what a scan makes waits in the queue', async () => {
    await expect(queue).toContainText('No digest is waiting')
    await click(page, 'Scan now')
    await submit(page, {}, 'Scan now')
    await expect(queue.getByRole('row', north)).toContainText(/1,250,300\.00.*\$80\.00.*Waiting.*No channel is set/)
    await expect(region(page, 'Recent scans').locator('tbody td')).toHaveText([
      /./,
      dayIn(0),
      'By hand',
      '3',
      '5',
      'Done',
    ])
    await inspect(page, 'digests-waiting')
    const nextTry = queue.getByRole('row', north).getByText('Next try')
    const before = await nextTry.innerText()
    await click(queue, 'Retry now')
    await expect(nextTry).not.toHaveText(before)
    await click(page, 'Scan now')
    await submit(page, {}, 'Scan now')
    await expect(page.getByText('There was nothing new to tell.')).toBeVisible()
  })

  await test.step('once there is a channel the queue empties', async () => {
    await call(page, 'PATCH', '/receivables/policy', { channel_ids: [(await addChat(page, chatApp)).id] })
    await page.reload()
    await expect(list.getByRole('row', { name: /Sent\s+Chat/ })).toHaveCount(3)
    await expect(queue).toContainText('No digest is waiting')
    await click(list.getByRole('row', north), 'Read')
    await expect(page.getByRole('dialog')).toContainText('North desk, these are yours to chase')
    await expect(page.getByRole('dialog').getByRole('link')).toHaveText(['HIGH-1', 'MID-1', 'LOW-1'])
    await inspect(page, 'digest-text')
    await page.keyboard.press('Escape')
  })

  const link = /http\S+\/digest#\S+/.exec(chatApp.textTo('north'))?.[0] ?? ''
  const phone = await visitor()
  const item = (number: string) => phone.getByRole('listitem').filter({ hasText: number })

  await test.step('the link shows the worst first, and takes each action', async () => {
    const sent: Promise<string>[] = []
    phone.on('request', (request) => sent.push(request.allHeaders().then((all) => request.url() + JSON.stringify(all))))
    await phone.setViewportSize({ width: 390, height: 800 })
    await phone.goto(link)
    await expect(phone.getByRole('listitem')).toHaveText([
      /High risk\s*70 days/,
      /Medium risk/,
      /<b>Acme<\/b>.*Low risk/,
    ])
    await expect(phone.getByRole('main')).toContainText(`3 invoicesCN¥1,250,300.00$80.00Data as of ${dayIn(0)}.`)
    await click(item('LOW-1'), 'Acknowledge')
    await expect(item('LOW-1')).toContainText('North desk acknowledged it')
    await click(item('HIGH-1'), 'Add a note')
    await submit(phone, { Note: 'Called <i>twice</i>' })
    await expect(item('HIGH-1')).toContainText('Called <i>twice</i>')
    await click(item('HIGH-1'), 'Promise to pay')
    await fill(phone, { 'Will pay by': dayIn(-1) })
    await click(phone, 'Save')
    await expect(phone.getByRole('dialog').getByRole('alert')).toContainText('a promise needs a date from today')
    expectRefused(complaints, 422)
    await inspect(phone, 'digest-link-promise')
    await submit(phone, { 'Will pay by': dayIn(20) })
    await expect(item('HIGH-1')).toContainText(`promise to pay by ${dayIn(20)}`)
    await inspect(phone, 'digest-link')
    expect((await Promise.all(sent)).join()).not.toContain(new URL(link).hash.slice(1))
  })

  await test.step('a link that was cut short says so', async () => {
    await phone.goto(link.slice(0, -5))
    await expect(phone.getByRole('alert')).toContainText('This link does not work')
    await expect(phone.getByRole('listitem')).toHaveCount(0)
    expectRefused(complaints, 404)
  })

  await test.step('scans of earlier dates leave out the promised invoice, and escalate another', async () => {
    const old = { number: 'OLD-1', customer: 'Bolt', amount: '800', due_date: dayIn(-40), owner: 'north' }
    await call(page, 'POST', '/receivables', old)
    await call(page, 'POST', '/receivables/scans?wait=true', { business_date: dayIn(-18) })
    await click(page, 'Scan now')
    await fill(page, { 'Business date': dayIn(8) })
    await page.keyboard.press('Tab')
    await click(page, 'Scan now')
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText('is still to come')
    expectRefused(complaints, 422)
    await fill(page, { 'Business date': dayIn(-10) })
    await page.keyboard.press('Tab')
    await submit(page, {}, 'Scan now')
    await fill(list, { 'Business date': dayIn(-10) })
    await page.keyboard.press('Enter')
    await expect(list.getByRole('row', north)).toHaveText([/CN¥800\.00.*\$80\.00/])
    await choose(page, 'State', 'Sent')
    await expect(list.getByRole('row', { name: 'Escalation' })).toContainText('Head of sales')
    await inspect(page, 'digests')
    await choose(page, 'State', 'Withdrawn')
    await expect(list).toContainText('Nothing matches')
  })

  await test.step('the timeline has it all, and takes the same actions', async () => {
    await open(page, 'Invoices')
    await page.getByRole('link', { name: 'HIGH-1' }).click()
    const entries = region(page, 'Timeline').getByRole('listitem')
    await expect(entries).toHaveText([
      /North desk recorded a promise/,
      /Called <i>twice/,
      /Digest to North desk\s*Sent/,
      /Due/,
    ])
    await click(page, 'Acknowledge')
    await expect(entries.first()).toContainText('Owner acknowledged it')
    await click(page, 'Add a note')
    await submit(page, { Note: 'Sent the statement' })
    await expect(entries.first()).toContainText('Sent the statement')
    await click(page, 'Promise to pay')
    await submit(page, { 'Will pay by': dayIn(3) })
    await expect(entries.first()).toContainText(`Owner recorded a promise to pay by ${dayIn(3)}`)
    await inspect(page, 'timeline')
  })

  await test.step('a viewer reads, and changes nothing', async () => {
    const [address, viewer] = [page.url(), await visitor()]
    await invite(page, viewer, 'Viewer')
    await viewer.goto(address)
    await expect(region(viewer, 'Timeline').getByRole('button')).toHaveText(['Read'])
    await open(viewer, 'Digests')
    await expect(viewer.getByRole('button', { name: 'Scan now' })).toBeHidden()
    await open(viewer, 'Policy')
    await expect(viewer.getByLabel('High risk')).toBeDisabled()
    await expect(viewer.getByRole('button', { name: 'Save' })).toBeHidden()
    await click(viewer, 'Try it')
    await expect(region(viewer, 'Dry run')).toContainText('WEST-1')
  })

  await open(page, 'Audit log')
  for (const action of ['Changed the chasing policy', 'Scanned the', 'Retried the waiting', 'Followed up an invoice'])
    await expect(page.getByRole('row', { name: action }).first()).toBeVisible()
})
