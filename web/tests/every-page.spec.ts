import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { apply, becomeAdministrator, call, choose, click, follow, submit, upload } from './gestures'
import { inspect } from './inspect'

async function inspectMenu(page: Page, prefix: string, dialogs: Record<string, string> = {}) {
  for (const link of await page.locator('nav a.link:not([target])').all()) {
    await follow(link)
    await expect(link).toHaveClass(/here/)
    const name = (await link.getAttribute('href'))?.slice(1).replaceAll('/', '-') || 'dashboard'
    await inspect(page, prefix + name)
    if (!dialogs[name]) continue
    await click(page, dialogs[name])
    await inspect(page, `${prefix}${name}-dialog`)
    await click(page.getByRole('dialog'), 'Cancel')
  }
}

async function inspectOne(page: Page, list: string, row: number) {
  await page.goto(new URL(`/${list}`, page.url()).href)
  await page.locator('tbody tr').nth(row).getByRole('link').first().click()
  await page.waitForURL(`**/${list}/*`)
  await inspect(page, `${list.replace('/', '-')}-one`)
}

test('every list and its dialog fits, in both languages', async ({ owner }) => {
  await inspectMenu(owner, '', {
    templates: 'New template',
    customers: 'Add a customer',
    blacklist: 'Import a list',
    channels: 'New channel',
    users: 'Invite a user',
    keys: 'New key',
    receivables: 'Add an invoice',
    debtors: 'Add a debtor',
    staff: 'Add a person',
    digests: 'Scan now',
    jobs: 'New job',
    alerts: 'Alert settings',
  })
})

test('every detail page and wizard fits, in both languages', async ({ owner, demo }) => {
  await call(owner, 'POST', '/receivables', { number: 'X-1', customer: 'Acme', amount: '10', due_date: '2024-01-31' })
  await call(owner, 'PATCH', '/receivables/policy', { scans_enabled: true })
  const rows = { receivables: 0, jobs: 0, customers: 1, segments: 1, imports: 1, campaigns: -1 }
  for (const [list, row] of Object.entries(rows)) await inspectOne(owner, list, row)
  await click(owner, 'Duplicate')
  await owner.waitForURL('**/new?copy=*')
  await inspect(owner, 'campaigns-wizard')
  for (const step of ['Continue', 'Continue', 'Save and review']) await click(owner, step)
  await expect(owner.getByText('Will be sent to')).toBeVisible()
  await inspect(owner, 'campaigns-review')

  await owner.goto(`${demo.origin}/messages`)
  await click(owner.getByRole('row').nth(1), 'Details')
  await owner.getByRole('dialog').getByText('Technical details').first().click()
  await expect(owner.getByRole('dialog').getByText('Trace ID').first()).toBeVisible()
  await inspect(owner, 'messages-one')

  await owner.goto(`${demo.origin}/imports/new`)
  await upload(owner, 'members.csv', '姓名,手机号,生日\n会员一,13800000001,1990-05-01\n')
  await expect(owner.getByText('1990-05-01')).toBeVisible()
  await inspect(owner, 'imports-wizard')
})

test('the pages of a new installation fit, in both languages', async ({ hongyan, visitor }) => {
  const [admin, merchant] = [await visitor(), await visitor()]
  for (const [name, address] of Object.entries({
    'sign-in': hongyan.origin,
    apply: `${hongyan.origin}/apply`,
    digest: `${hongyan.origin}/digest`,
    welcome: hongyan.link,
  })) {
    await admin.goto(address)
    await inspect(admin, name)
  }
  await apply(merchant, hongyan.origin)
  await inspect(merchant, 'application')
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Approve')
  await expect(admin.getByRole('row', { name: 'Tea shop' })).toContainText('Active')
  await inspectMenu(admin, 'platform-')
  await inspectOne(admin, 'admin/jobs', 0)
  await click(merchant, 'Check again')
  await expect(merchant.getByText('Four steps to your first campaign')).toBeVisible()
  await inspect(merchant, 'empty-dashboard')
})

test('the dialogs of channels and wallets fit, in both languages', async ({ hongyan, gateway, visitor }) => {
  const admin = await visitor()
  await apply(await visitor(), hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Approve')
  await expect(admin.getByRole('row', { name: 'Tea shop' })).toContainText('Active')
  await click(admin, 'Wallet')
  for (const [button, name] of Object.entries({ 'Top up': 'top-up', 'Daily quota': 'quota' })) {
    await click(admin, button)
    await inspect(admin, `platform-${name}`)
    await click(admin.getByRole('dialog'), 'Cancel')
  }

  await admin.goto(`${hongyan.origin}/admin/channels`)
  await click(admin, 'New channel')
  await choose(admin, 'Type', 'HTTP gateway')
  await submit(admin, { Name: 'Shared gateway', 'Send URL': gateway.url, 'Price a part': '0.045' })
  await inspect(admin, 'platform-channels')
  for (const [button, name] of Object.entries({ Merchants: 'grants', Test: 'test' })) {
    await click(admin, button)
    await inspect(admin, `platform-channel-${name}`)
    await click(admin.getByRole('dialog'), 'Done')
  }
  await click(admin, 'Edit')
  for (const fold of await admin.getByRole('dialog').locator('summary').all()) await fold.click()
  await inspect(admin, 'platform-channel-edit')
})

test('the API reference lists the routes', async ({ hongyan, visitor }) => {
  const page = await visitor()
  await page.goto(`${hongyan.origin}/api/docs`)
  await page.getByRole('heading', { name: /^campaigns/i }).click()
  await page
    .getByRole('button', { name: /^GET.*\/campaigns\b/ })
    .first()
    .click()
  await expect(page.getByRole('button', { name: 'Try it out' })).toBeVisible()
})

test('the first page, and the dashboard with its charts, each load under 400 KB', async ({ demo, owner, visitor }) => {
  for (const [cookies, last] of [
    [[], 'form'],
    [await owner.context().cookies(), 'main svg path[stroke]'],
  ] as const) {
    const page = await visitor()
    await page.context().addCookies(cookies)
    if (cookies.length) await page.addInitScript(() => localStorage.setItem('signedIn', 'yes'))
    await page.goto(demo.origin)
    await page.locator(last).first().waitFor({ state: 'attached' })
    const transferred = await page.evaluate(() =>
      (performance.getEntries() as PerformanceResourceTiming[]).reduce(
        (sum, one) => sum + (one.encodedBodySize || 0),
        0,
      ),
    )
    console.log(`${Math.round(transferred / 1000)} KB for ${new URL(page.url()).pathname}`)
    expect(transferred).toBeGreaterThan(50_000)
    expect(transferred).toBeLessThan(400_000)
  }
})
