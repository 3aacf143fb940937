import { expect, type Page } from '@playwright/test'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expectRefused, test as base } from './fixtures'
import { becomeAdministrator, call, choose, click, fill, open } from './gestures'
import { inspect } from './inspect'

const binary = join(import.meta.dirname, '../../bin/hongyan')
const linkIn = (output: string) => /http:\S+\/welcome#\S+(?=\s)/.exec(output)?.[0]

/** A demo of the test's own, since archiving changes it, with the operator's commands on its data. */
const test = base.extend<{ shop: { link: string; origin: string; operate: (...command: string[]) => string } }>({
  shop: [
    async ({}, use) => {
      const data = await mkdtemp(join(tmpdir(), 'hongyan-archive-'))
      const child = spawn(binary, ['demo', '--days', '10', '--data', data, '--listen', '127.0.0.1:0'])
      const exited = once(child, 'exit')
      let output = ''
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (chunk: Buffer) => (output += chunk.toString()))
      try {
        await expect.poll(() => linkIn(output), { timeout: 200_000 }).toBeDefined()
        const link = linkIn(output) ?? ''
        const operate = (...command: string[]) => execFileSync(binary, [...command, '--data', data]).toString()
        await use({ link, origin: new URL(link).origin, operate })
      } finally {
        child.kill()
        await exited
        await rm(data, { recursive: true })
      }
    },
    { timeout: 240_000 },
  ],
})

async function items<Item = { id: string }>(page: Page, path: string) {
  return (await call<{ items: Item[] }>(page, 'GET', path)).items
}

test('old messages and campaigns are found in the archive', async ({ shop, visitor, complaints }) => {
  const [owner, admin] = [await visitor(), await visitor()]
  shop.operate('settings', 'set', 'archive_after_days', '1')
  const invitation = new URL(linkIn(shop.operate('user', 'invite', '--admin')) ?? '')
  await becomeAdministrator(admin, shop.origin + invitation.pathname + invitation.hash)
  await owner.goto(shop.link)
  await expect(owner.getByRole('heading', { name: 'Dashboard' })).toBeVisible()
  await expect.poll(() => call(owner, 'GET', '/archive/settings')).toMatchObject({ archive_after_days: 1 })
  const jobs = await items<{ id: string; kind: string }>(admin, '/admin/jobs')
  await call(admin, 'POST', `/admin/jobs/${jobs.find(({ kind }) => kind === 'messages.archive')?.id}/run`)
  await expect.poll(() => items(owner, '/archive/campaigns'), { timeout: 30_000 }).not.toEqual([])

  await open(owner, 'Archive')
  await expect(owner.getByRole('main')).toContainText('move here after 1 day.')
  await choose(owner, 'State', 'Delivered')
  const rows = owner.locator('main tbody tr')
  await inspect(owner, 'archive-messages')
  const phone = (await rows.first().getByRole('cell').first().innerText()).trim()
  await fill(owner, { Phone: phone })
  await owner.keyboard.press('Enter')
  await expect(rows.filter({ hasNotText: phone })).toHaveCount(0)
  await expect(rows.first()).toContainText('Delivered')

  const [recipient] = await items(owner, `/customers?phone=${encodeURIComponent(phone)}`)
  await owner.goto(`${shop.origin}/customers/${recipient?.id}`)
  const archived = owner.locator('section', { has: owner.getByRole('heading', { name: 'Archived messages' }) })
  await expect(archived.last()).toContainText('Delivered')
  await open(owner, 'Archive')

  await owner.getByRole('tab', { name: 'Campaigns' }).click()
  await expect(owner.getByRole('columnheader', { name: 'Archived' })).toBeVisible()
  await inspect(owner, 'archive-campaigns')
  await rows.first().getByRole('link').click()
  await expect(owner.getByText('cannot be resent')).toBeVisible()
  await expect(rows.first()).toContainText(/1\d\d \d{4} \d{4}/)
  await inspect(owner, 'archived-campaign')

  await open(owner, 'Archive')
  await owner.getByRole('tab', { name: 'Customers' }).click()
  await owner.getByText('Archive inactive customers').click()
  await fill(owner, { 'Days without activity': '7' })
  await click(owner, 'Save')
  await click(owner.getByRole('dialog'), 'Keep less')
  await expect(owner.getByText('30 to 3650 days')).toBeVisible()
  expectRefused(complaints, 422)
  await fill(owner, { 'Days without activity': '365' })
  await click(owner, 'Save')
  await click(owner.getByRole('dialog'), 'Keep less')
  await expect.poll(() => items(owner, '/jobs')).toContainEqual(expect.objectContaining({ kind: 'customers.archive' }))
  await inspect(owner, 'archive-customers')
})

test('a birthday segment is built, and a draft offers to repeat', async ({ owner, demo }) => {
  const today = new Intl.DateTimeFormat('sv', { timeZone: 'Asia/Shanghai' }).format()
  await call(owner, 'POST', '/customers', { phone: '13700009999', attributes: { born: `2000${today.slice(4)}` } })
  await owner.goto(`${demo.origin}/segments/new`)
  await click(owner, 'Condition')
  await choose(owner, 'Field', 'born')
  await choose(owner, 'Comparison', 'has its anniversary in')
  await fill(owner, { Value: '0' })
  await expect(owner.getByRole('main')).toContainText('137 0000 9999')

  const [draft] = await items(owner, '/campaigns?state=draft')
  await owner.goto(`${demo.origin}/campaigns/${draft?.id}`)
  const visited: string[] = []
  owner.on('framenavigated', (frame) => visited.push(frame.url()))
  await click(owner, 'Repeat')
  await expect.poll(() => visited).toContain(`${demo.origin}/jobs?add=campaign.repeat&campaign_id=${draft?.id}`)
})
