import { expect, type Locator, type Page } from '@playwright/test'
import type { Hongyan } from './servers'

export const password = 'a long enough password'

export function click(within: Page | Locator, name: string) {
  return within.getByRole('button', { name, exact: true }).last().click()
}

/** Clicks a link of the menu, after unfolding its group. */
export async function follow(link: Locator) {
  await link.waitFor({ state: 'attached' })
  if (await link.isHidden()) await link.locator('..').locator('summary').click()
  await link.click()
}

export async function open(page: Page, name: string) {
  await follow(page.getByRole('navigation').getByRole('link', { name, exact: true, includeHidden: true }))
  await expect(page.getByRole('heading', { name, level: 1 })).toBeVisible()
}

export async function fill(within: Page | Locator, values: Record<string, string>) {
  for (const [label, value] of Object.entries(values))
    await within.getByLabel(label, { exact: true }).last().fill(value)
}

export async function choose(page: Page, label: string, option: string) {
  const box = page.getByRole('combobox', { name: label, exact: true }).last()
  await page.locator('.el-select', { has: box }).last().click()
  await page.getByRole('option', { name: option, exact: true }).last().click()
  if ((await box.getAttribute('aria-expanded')) === 'true') await box.press('Escape')
}

/** Fills in the open dialog, and waits for it to close. */
export async function submit(page: Page, values: Record<string, string>, verb = 'Save') {
  const dialog = page.getByRole('dialog').filter({ has: page.getByRole('button', { name: verb, exact: true }) })
  await fill(dialog, values)
  await click(dialog, verb)
  await expect(dialog).toBeHidden()
}

/** Reads the link or key that a dialog shows, and closes it. */
export async function takeSecret(page: Page) {
  const secret = await page.getByRole('dialog').locator('textarea[readonly]').inputValue()
  await click(page, 'Done')
  return secret
}

export function upload(page: Page, name: string, content: string | Buffer) {
  return page.locator('input[type=file]').setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(content) })
}

export async function becomeAdministrator(page: Page, link: string) {
  await page.goto(link)
  await fill(page, { 'Your name': 'Administrator', Username: 'admin', Password: password })
  await click(page, 'Continue')
  await expect(page.getByRole('heading', { name: 'Merchants' })).toBeVisible()
}

export async function apply(page: Page, origin: string) {
  await page.goto(origin)
  await page.getByRole('link', { name: 'Apply as a merchant' }).click()
  await fill(page, {
    'Merchant’s name': 'Tea shop',
    Contact: 'owner@example.com',
    'What will you send, and to whom?': 'Offers to members',
    'Your name': 'Owner',
    Username: 'owner',
    Password: password,
  })
  await click(page, 'Send the application')
  await expect(page.getByText('Your application awaits review')).toBeVisible()
}

/** Has the owner invite somebody, who then joins in another browser. */
export async function invite(owner: Page, newcomer: Page, role: string) {
  await open(owner, 'Users')
  await click(owner, 'Invite a user')
  await owner.getByRole('dialog').getByText(role, { exact: true }).click()
  await submit(owner, { Name: `Our ${role}` }, 'Make the link')
  await newcomer.goto(await takeSecret(owner))
  await fill(newcomer, { Username: role, Password: password })
  await click(newcomer, 'Continue')
  await expect(newcomer.getByRole('heading', { name: 'Dashboard' })).toBeVisible()
}

/** Calls the API with a page's login, to set up what another test covers by clicks. */
export async function call<Answer = { id: string }>(page: Page, method: string, path: string, data?: object) {
  const api = `${new URL(page.url()).origin}/api/v1`
  const { csrf_token } = (await (await page.request.get(`${api}/session`)).json()) as { csrf_token: string }
  const answer = await page.request.fetch(api + path, { method, data, headers: { 'X-CSRF-Token': csrf_token } })
  await expect(answer).toBeOK()
  return (await answer.json()) as Answer
}

/** Returns the browser of the owner of a merchant that has just been approved. */
export async function newMerchant(hongyan: Hongyan, visitor: () => Promise<Page>, region?: string) {
  const [admin, page] = [await visitor(), await visitor()]
  await apply(page, hongyan.origin)
  if (region)
    await call(page, 'PUT', '/merchant/application', {
      name: 'Tea shop',
      contact: 'owner@example.com',
      purpose: 'Offers',
      region,
    })
  await becomeAdministrator(admin, hongyan.link)
  const { items } = await call<{ items: { id: string }[] }>(admin, 'GET', '/admin/merchants')
  await call(admin, 'POST', `/admin/merchants/${items[0]?.id}/approve`, {})
  await page.reload()
  return page
}
