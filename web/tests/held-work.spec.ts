import { cp, mkdir, rename, rm } from 'node:fs/promises'
import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { call, click, fill, newMerchant, open, password, upload } from './gestures'
import { inspect } from './inspect'
import type { Gateway, Hongyan } from './servers'

async function signInAsAdministrator(page: Page, hongyan: Hongyan) {
  await page.goto(hongyan.origin)
  await fill(page, { Username: 'admin', Password: password })
  await click(page, 'Sign in')
  await open(page, 'Nodes')
}

/** Leaves a campaign unsent, starts the server on a copy of its folder, and returns the campaign's ID. */
async function copyWithUnsentCampaign(owner: Page, hongyan: Hongyan, gateway: Gateway) {
  await call(owner, 'PATCH', '/settings', { send_window: null })
  await call(owner, 'POST', '/channels', { name: 'Gateway', kind: 'http', config: { url: gateway.url } })
  await call(owner, 'POST', '/customers', { phone: '13800138000' })
  const template = await call(owner, 'POST', '/templates', {
    name: 'Offer',
    kind: 'marketing',
    signature: '茶店',
    body: '八折',
  })
  const segment = await call(owner, 'POST', '/segments', { name: 'All', rule: 'true' })
  const { id } = await call(owner, 'POST', '/campaigns', {
    name: 'Members’ day',
    template_id: template.id,
    segment_ids: [segment.id],
  })
  await hongyan.run('hold')
  await call(owner, 'POST', `/campaigns/${id}/launch`)
  await owner.goto('about:blank')
  await hongyan.restart(async (data) => {
    await cp(data, `${data}.copy`, { recursive: true })
    await rm(data, { recursive: true })
    await rename(`${data}.copy`, data)
  })
  await owner.goto(`${hongyan.origin}/campaigns/${id}`)
  await expect(owner.getByText('may be an old copy')).toBeVisible()
  return id
}

for (const [button, counts] of [
  ['Release and send', { accepted: 1, unknown: 0 }],
  ['Release without sending', { accepted: 0, unknown: 1 }],
] as const)
  test(`an old copy’s campaign waits until “${button}”`, async ({ hongyan, gateway, visitor }) => {
    const owner = await newMerchant(hongyan, visitor)
    const id = await copyWithUnsentCampaign(owner, hongyan, gateway)
    const admin = await visitor()
    await signInAsAdministrator(admin, hongyan)
    await expect(admin.getByText('This data folder is a copy')).toBeVisible()
    await expect(admin.getByRole('row', { name: 'Members’ day' })).toContainText('Tea shop')
    await inspect(admin, 'held-work')
    expect(gateway.received).toEqual([])

    await click(admin, button)
    await click(admin.getByRole('dialog'), button)
    await expect(admin.getByRole('heading', { name: 'Sending is held' })).toBeHidden()
    await expect.poll(() => call(owner, 'GET', `/campaigns/${id}`)).toMatchObject({ state: 'finished', counts })
    expect(gateway.received).toHaveLength(counts.accepted)
  })

test('after a restore, keys wait for a release that can revoke them', async ({ hongyan, visitor }, { outputDir }) => {
  const owner = await newMerchant(hongyan, visitor)
  const keys: string[] = []
  for (const name of ['Leaked', 'Till'])
    keys.push((await call<{ key: string }>(owner, 'POST', '/keys', { name, scopes: ['customers:read'] })).key)
  const statuses = () =>
    Promise.all(
      keys.map(async (key) => {
        const answer = await fetch(`${hongyan.origin}/api/v1/customers`, {
          headers: { Authorization: `Bearer ${key}` },
        })
        return answer.status
      }),
    )
  await owner.goto('about:blank')
  await hongyan.restart(async (data) => {
    await mkdir(outputDir, { recursive: true })
    await hongyan.run('backup', `${outputDir}/backup.zip`)
    await cp(`${data}/secret.key`, `${outputDir}/secret.key`)
    await rm(data, { recursive: true })
    await cp(`${outputDir}/secret.key`, `${data}/secret.key`)
    await hongyan.run('restore', `${outputDir}/backup.zip`)
  })
  expect((await owner.request.get(`${hongyan.origin}/api/v1/customers`)).status()).toBe(401)
  expect(await statuses()).toEqual([401, 401])

  const admin = await visitor()
  await signInAsAdministrator(admin, hongyan)
  await expect(admin.getByText('A backup was restored')).toBeVisible()
  await expect(admin.getByRole('row', { name: 'Till' })).toContainText('Tea shop')
  await admin.getByRole('row', { name: 'Leaked' }).getByText('Revoke').click()
  await inspect(admin, 'held-keys')
  await click(admin, 'Release')
  await click(admin.getByRole('dialog'), 'Release')
  await expect(admin.getByRole('heading', { name: 'Sending is held' })).toBeHidden()
  expect(await statuses()).toEqual([401, 200])
})

test('erasing a customer deletes their own file, and leaves the library’s', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await open(page, 'Assets')
  await upload(page, 'poster.txt', '八折')
  await expect(page.getByText('poster.txt')).toBeVisible()
  const { items } = await call<{ items: { id: string }[] }>(page, 'GET', '/assets')
  const { id } = await call(page, 'POST', '/customers', { phone: '13800138000' })
  await call(page, 'PUT', `/customers/${id}/assets/${items[0]?.id}`)
  await page.goto(`${hongyan.origin}/customers/${id}`)
  await expect(page.getByText('poster.txt')).toBeVisible()
  await upload(page, 'contract.txt', '合同')
  await expect(page.getByText('contract.txt')).toBeVisible()

  await click(page, 'Erase')
  await click(page.getByRole('dialog'), 'Erase')
  await expect(page.getByRole('heading', { name: 'Customers', level: 1 })).toBeVisible()
  await open(page, 'Assets')
  await expect(page.getByText('poster.txt')).toBeVisible()
  await expect(page.getByText('contract.txt')).toHaveCount(0)
})
